import type { FaceveilError } from "../client/errors.js";
import type { Icon } from "./icons.js";
import type { DEFAULT_STRINGS } from "./strings.js";

/** The states with a default text. A replaced liveness check adds its own prompts. */
export type State = Exclude<keyof typeof DEFAULT_STRINGS, `${string}.${string}`> | (string & {});

export interface Status {
  state: State;
  /** From 0 to 1, while the model loads and while the camera looks. */
  progress?: number;
  /** With `choose_user`. */
  users?: readonly string[];
  /** No attempt is worth making before this `Date.now()`. */
  retryAt?: number;
  /** The user was picked from a list, so someone else may want the element next. */
  shared?: boolean;
  /** The key of a string that replaces the state's line of help. */
  warning?: "warning.few_tries" | "warning.reenroll" | `${string}.help`;
  /** Why a capture failed. Its texts replace the state's. */
  hint?: string;
}

export interface Look {
  tone: "idle" | "busy" | "success" | "problem";
  icon: Icon;
  button: "sign_in" | "enroll" | "cancel" | "retry" | "back" | "done";
}

const problem = (icon: Icon, button: Look["button"]): Look => ({ tone: "problem", icon, button });

const LOOKS = new Map<State, Look>([
  ["sign_in", { tone: "idle", icon: "face", button: "sign_in" }],
  ["enroll", { tone: "idle", icon: "face", button: "enroll" }],
  ["choose_user", { tone: "idle", icon: "people", button: "back" }],
  ["signed_in", { tone: "success", icon: "check", button: "done" }],
  ["enrolled", { tone: "success", icon: "check", button: "done" }],
  ["camera_denied", problem("noCamera", "retry")],
  ["camera_missing", problem("noCamera", "retry")],
  ["camera_busy", problem("noCamera", "retry")],
  ["camera_frozen", problem("noCamera", "retry")],
  ["canvas_blocked", problem("noCamera", "retry")],
  ["insecure_context", problem("unlocked", "back")],
  ["wasm_blocked", problem("alert", "back")],
  ["asset_not_found", problem("alert", "retry")],
  ["unsupported_browser", problem("alert", "back")],
  ["storage_unavailable", problem("alert", "retry")],
  ["model_faulty", problem("alert", "back")],
  ["not_enrolled", { tone: "idle", icon: "key", button: "back" }],
  ["other_way", { tone: "idle", icon: "key", button: "back" }],
  ["no_match", problem("puzzled", "retry")],
  ["liveness_failed", problem("puzzled", "retry")],
  ["wait", problem("clock", "retry")],
  ["disabled", problem("locked", "back")],
  ["revoked", problem("key", "back")],
  ["outdated", problem("key", "back")],
  ["offline", problem("offline", "retry")],
  ["timeout", problem("clock", "retry")],
  ["failed", problem("alert", "retry")],
]);

export function lookOf(state: State): Look {
  return LOOKS.get(state) ?? { tone: "busy", icon: "face", button: "cancel" };
}

/** While the camera is on, and wherever the person is stuck. Once a template is on its way, it is too late. */
export function offersOtherWay(state: State): boolean {
  const { tone } = lookOf(state);
  return tone === "busy" ? state !== "sending" && state !== "renewing" : tone === "problem" || state === "not_enrolled";
}

/** Codes that mean the same to the person as another state. */
const ALIASES = new Map([
  ["bad_record", "outdated"],
  ["model_mismatch", "outdated"],
  ["profile_retired", "outdated"],
  ["unknown_credential", "outdated"],
  ["version_mismatch", "asset_not_found"],
]);

const FEW_TRIES = 3;

export function statusOfError({ code, retryAfter, attemptsLeft = Infinity, hint }: FaceveilError): Status {
  const warning = attemptsLeft <= FEW_TRIES ? "warning.few_tries" : undefined;
  if (retryAfter && ["liveness_failed", "no_match", "rate_limited", "wait"].includes(code)) {
    return { state: "wait", retryAt: Date.now() + 1000 * retryAfter, warning: hint ? `${hint}.help` : warning };
  }
  return { state: LOOKS.has(code) ? code : (ALIASES.get(code) ?? "failed"), warning, hint };
}
