import { formatWhen } from "../better-auth/when.js";
import { type Language, parseLocale } from "../element/language.js";
import { TRANSLATIONS } from "./translations/index.js";

export interface Refusal {
  code?: string;
  message?: string;
  retryAfter?: number;
}

/** A refusal in the language of the page. With no translation, it is the server's sentence. */
export async function translate({ code = "", message, retryAfter = 0 }: Refusal): Promise<string | undefined> {
  const locale = parseLocale(globalThis.document?.documentElement.lang ?? "");
  if (!locale || !Object.hasOwn(TRANSLATIONS, locale.language)) return message;
  const loaded = await TRANSLATIONS[locale.language as Language]().catch(() => undefined);
  const table: Partial<Record<string, string>> = loaded?.default ?? {};
  return table[code]?.replace("{when}", formatWhen(retryAfter, locale.toString())) ?? message;
}
