import { formatWhen } from "../better-auth/when.js";
import { loadTable, parseLocale } from "../element/language.js";
import { TRANSLATIONS } from "./translations/index.js";

export interface Refusal {
  code?: string;
  message?: string;
  retryAfter?: number;
}

/** A refusal in the language of the page. With no translation, it is the server's sentence. */
export async function translate({ code = "", message, retryAfter = 0 }: Refusal): Promise<string | undefined> {
  const locale = parseLocale(globalThis.document?.documentElement.lang ?? "");
  const table: Partial<Record<string, string>> = (await loadTable(TRANSLATIONS, locale)) ?? {};
  return table[code]?.replace("{when}", formatWhen(retryAfter, String(locale))) ?? message;
}
