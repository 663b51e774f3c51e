// Draws every screen of the element on one page, for the eye and for an accessibility checker.
import { Texts } from "../element/language.js";
import type { Status } from "../element/states.js";
import { DEFAULT_STRINGS, type StringKey } from "../element/strings.js";
import { TRANSLATIONS } from "../element/translations/index.js";
import { View } from "../element/view.js";

const VARIANTS: Record<string, Status> = {
  choose_user: { state: "choose_user", users: ["Ada", "a.very.long.name.that.cannot.break@subdomain.example.com"] },
  loading: { state: "loading", progress: 0.4 },
  recognised: { state: "signed_in", variant: "recognised", warning: "warning.reenroll" },
  unanswered: { state: "camera_busy", hint: "unanswered" },
  wrong_move: { state: "liveness_failed", hint: "wrong_move", advise: true },
  no_depth: { state: "liveness_failed", hint: "no_depth" },
  wait: { state: "wait", retryAt: Date.now() + 480_000, warning: "warning.few_tries", advise: true },
  unreachable: { state: "offline", variant: "unreachable" },
  no_answer: { state: "timeout", variant: "no_answer" },
  stalled: { state: "timeout", variant: "stalled" },
  passkey_enrolled: { state: "enrolled", variant: "passkey_enrolled" },
  passkey_gone: { state: "revoked", variant: "passkey_gone" },
  refused: { state: "refused", reason: "Your balance is too low." },
};

/** Each card gets `width` pixels. Returns the hosts, whose ids name the screens. */
export async function drawGallery(lang: string, width: number): Promise<HTMLElement[]> {
  document.documentElement.lang = lang;
  const main = document.createElement("main");
  main.style.cssText = "display: flex; flex-wrap: wrap; gap: 8px; align-items: start; font-family: sans-serif";
  document.body.replaceChildren(main);
  const texts = await new Promise<Texts<StringKey>>((resolve) => {
    const loading = new Texts<StringKey>(main, DEFAULT_STRINGS, TRANSLATIONS, () => resolve(loading));
    loading.connect();
  });
  texts.disconnect();
  const actions = { start() {}, reset() {}, otherWay() {}, nameOf: (user: string) => user };
  const names = Object.keys(DEFAULT_STRINGS).filter((key) => !key.includes("."));
  return names.map((name) => {
    const host = main.appendChild(Object.assign(document.createElement("div"), { id: name }));
    host.style.maxInlineSize = `${width}px`;
    const mode = /^(confirm|finishing|refused)/.test(name)
      ? "confirm"
      : /^enroll|^passkey_(create|again|needs|no_prf)/.test(name)
        ? "enroll"
        : "sign-in";
    const view = new View(host.attachShadow({ mode: "open" }), texts, actions);
    const context = { mode, action: "Pay €900.00 to the bicycle shop", changed: false, passkey: false } as const;
    view.render(VARIANTS[name] ?? { state: name }, context);
    return host;
  });
}
