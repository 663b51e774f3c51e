import type { Translations } from "../../element/language.js";
import type { Reason } from "./reason.js";

export const TRANSLATIONS: Translations<Reason> = {
  ar: () => import("./ar.js"),
  de: () => import("./de.js"),
  es: () => import("./es.js"),
  fr: () => import("./fr.js"),
  hi: () => import("./hi.js"),
  id: () => import("./id.js"),
  ja: () => import("./ja.js"),
  pt: () => import("./pt.js"),
  ru: () => import("./ru.js"),
  tr: () => import("./tr.js"),
  zh: () => import("./zh.js"),
};
