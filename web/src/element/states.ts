import type { FaceveilError } from "../client/errors.js";
import { reasonOf } from "./callback.js";
import type { Icon } from "./icons.js";
import type { DEFAULT_STRINGS } from "./strings.js";

export const MODES = ["sign-in", "enroll", "confirm"] as const;
export type Mode = (typeof MODES)[number];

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
  /** Texts that fit this case of the state better, unless the application has replaced only the state's own. */
  variant?: "recognised" | "unreachable" | "no_answer" | "stalled" | "passkey_enrolled" | "passkey_gone";
  /** The application's words, in place of the line of help. */
  reason?: string;
  /** The person's face or moves were turned down. */
  refusal?: boolean;
  /** Suggest the other way in. */
  advise?: boolean;
}

export interface Look {
  tone: "idle" | "busy" | "success" | "problem";
  icon: Icon;
  button: "sign_in" | "enroll" | "confirm" | "continue" | "cancel" | "busy" | "retry" | "back" | "done";
}

const problem = (icon: Icon, button: Look["button"]): Look => ({ tone: "problem", icon, button });

const PROMPT: Look = { tone: "busy", icon: "key", button: "cancel" };

const LOOKS = new Map<State, Look>([
  ["sign_in", { tone: "idle", icon: "face", button: "sign_in" }],
  ["enroll", { tone: "idle", icon: "face", button: "enroll" }],
  ["confirm", { tone: "idle", icon: "face", button: "confirm" }],
  ["finishing", { tone: "busy", icon: "face", button: "busy" }],
  ["confirmed", { tone: "success", icon: "check", button: "done" }],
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
  ["passkey_create", PROMPT],
  ["passkey_again", PROMPT],
  ["passkey_get", PROMPT],
  ["passkey_needs_click", { tone: "idle", icon: "key", button: "continue" }],
  ["passkey_cancelled", problem("key", "retry")],
  ["passkey_no_prf", problem("key", "retry")],
  ["passkey_unsupported", problem("alert", "back")],
  ["wrong_passkey", problem("key", "retry")],
  ["no_match", problem("puzzled", "retry")],
  ["liveness_failed", problem("puzzled", "retry")],
  ["wait", problem("clock", "retry")],
  ["disabled", problem("locked", "back")],
  ["revoked", problem("key", "back")],
  ["outdated", problem("key", "back")],
  ["offline", problem("offline", "retry")],
  ["timeout", problem("clock", "retry")],
  ["refused", problem("alert", "retry")],
  ["sign_in_unknown", problem("question", "back")],
  ["confirm_unknown", problem("question", "back")],
  ["failed", problem("alert", "retry")],
]);

export function lookOf(state: State): Look {
  return LOOKS.get(state) ?? { tone: "busy", icon: "face", button: "cancel" };
}

export function idleState(mode: Mode | undefined): State {
  return mode === "enroll" || mode === "confirm" ? mode : "sign_in";
}

/** Whether the camera has done its part, and a template or a token is on its way. */
export function isSent(state: State): boolean {
  return state === "sending" || state === "renewing" || state === "finishing";
}

/** Whether the platform's passkey prompt is open. */
export function isPrompt(state: State): boolean {
  return lookOf(state) === PROMPT;
}

/** The states whose own texts speak of one browser. */
export function passkeyVariant(state: State): Status["variant"] {
  if (state === "enrolled") return "passkey_enrolled";
  return state === "revoked" || state === "outdated" ? "passkey_gone" : undefined;
}

/** Until a template is sent, and wherever the person is stuck, but not where another way could pay twice. */
export function offersOtherWay(state: State): boolean {
  const { tone } = lookOf(state);
  if (tone === "busy") return !isSent(state);
  return tone === "problem" ? state !== "confirm_unknown" : state === "not_enrolled" || state === "passkey_needs_click";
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

/** `during` is the state in which the error came. */
export function statusOfError(error: FaceveilError, during: State, mode: Mode | undefined): Status {
  const { code, retryAfter, attemptsLeft = Infinity, hint } = error;
  const reason = reasonOf(error);
  if (reason) return { state: "refused", reason };
  if (code === "outcome_unknown") return { state: mode === "confirm" ? "confirm_unknown" : "sign_in_unknown" };
  const warning = attemptsLeft <= FEW_TRIES ? "warning.few_tries" : undefined;
  const refusal = code === "no_match" || code === "liveness_failed";
  if (retryAfter && (refusal || code === "rate_limited" || code === "wait")) {
    return {
      state: "wait",
      retryAt: Date.now() + 1000 * retryAfter,
      warning: hint ? `${hint}.help` : warning,
      refusal,
    };
  }
  const state = lookOf(code).tone === "problem" || code === "not_enrolled" ? code : (ALIASES.get(code) ?? "failed");
  return { state, warning, hint, refusal, variant: variantOf(code, during) };
}

function variantOf(code: string, during: State): Status["variant"] {
  // A browser cannot tell a stopped server from a broken route. Only when it has no network at all is that the cause.
  if (code === "unavailable" || (code === "offline" && navigator.onLine)) return "unreachable";
  if (code !== "timeout") return undefined;
  if (during === "starting" || during === "loading") return "stalled";
  return during === "preparing" || isSent(during) ? "no_answer" : undefined;
}
