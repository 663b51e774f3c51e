import type { Embedder, Liveness } from "../camera/index.js";
import { unlessAborted } from "../client/abort.js";
import { hasCode } from "../client/errors.js";
import { type ClientOptions, FaceveilError, type PasskeyPrompt } from "../client/index.js";
import { requireSupportedBrowser } from "../client/support.js";
import { type Ceremony, enroll, signIn, usersOf } from "./ceremony.js";
import { type Announcement, errorDetail } from "./events.js";
import { deliver, type NonceContext, type TokenHook } from "./hook.js";
import { Models } from "./models.js";
import { type Mode, MODES, type State, type Status, statusOfError } from "./states.js";

/** The element's attributes and properties, as they were at the start. */
export interface Settings {
  server: string | undefined;
  assets: string | undefined;
  mode: Mode;
  user: string | undefined;
  action: string | undefined;
  label: string;
  timeout: string | undefined;
  keys: ClientOptions["keys"];
  remember: boolean;
  nameOf: ClientOptions["nameOf"];
  embedder: Embedder | undefined;
  liveness: Liveness | false | undefined;
  getGrant: ((context: { signal: AbortSignal }) => Promise<string> | string) | undefined;
  getNonce: ((context: NonceContext) => Promise<string> | string) | undefined;
  onToken: TokenHook | undefined;
}

export interface Outcome {
  status: Status;
  event?: Announcement;
  /** The application has had the token, so it must hear of the end even if the element was cancelled. */
  delivered?: boolean;
}

type Stage = Pick<Ceremony, "video" | "visit" | "signal" | "show">;

/** Runs what the settings ask for, from the press of the button to the last screen. It never rejects. */
export async function perform(read: () => Settings, { video, visit, signal, show }: Stage): Promise<Outcome> {
  let during: State = "preparing";
  let settings: Settings | undefined;
  const track = (status: Status) => {
    during = status.state;
    show(status);
  };
  const onPrompt = (prompt: PasskeyPrompt | undefined) => show({ state: prompt ? `passkey_${prompt}` : during });
  const failure = (cause: unknown): Outcome => {
    const detail = errorDetail(cause);
    return { status: statusOfError(detail.error, during, settings?.mode), event: ["error", detail] };
  };
  try {
    settings = read();
    track({ state: "preparing" });
    const ceremony = ceremonyOf(settings, { video, visit, signal, show: track }, onPrompt);
    if (settings.mode !== "enroll") return await recognise(ceremony, settings, failure);
    const credential = await unlessAborted(enroll(ceremony, settings.getGrant, settings.label), signal);
    return { status: { state: "enrolled" }, event: ["enrolled", { credential }] };
  } catch (cause) {
    if (hasCode(cause, "passkey_needs_click")) return { status: { state: "passkey_needs_click" } };
    return failure(cause);
  }
}

async function recognise(
  ceremony: Ceremony,
  settings: Settings,
  failure: (cause: unknown) => Outcome,
): Promise<Outcome> {
  const { signal, show } = ceremony;
  const { mode, user, action, getNonce, onToken } = settings;
  const users = user === undefined ? await usersOf(ceremony) : [];
  if (users.length > 1) return { status: { state: "choose_user", users } };

  const result = await unlessAborted(
    signIn(ceremony, getNonce && ((context) => getNonce({ ...context, action })), user),
    signal,
  );
  const warning = result.reenroll ? "warning.reenroll" : undefined;
  const success: Outcome =
    mode === "confirm"
      ? { status: { state: "confirmed", warning }, event: ["confirmed", { ...result, action }] }
      : { status: { state: "signed_in", warning }, event: ["signed-in", result] };
  if (!onToken) return { ...success, status: { ...success.status, variant: "recognised" } };

  show({ state: "finishing" });
  signal.throwIfAborted();
  const { token, nonce, credential } = result;
  const delivery = deliver(onToken, { token, nonce, user: credential.user, action });
  return { ...(await delivery.then(() => success, failure)), delivered: true };
}

function ceremonyOf(settings: Settings, stage: Stage, onPrompt: ClientOptions["onPrompt"]): Ceremony {
  const { server, assets, mode, user, timeout, embedder, liveness, onToken, keys, remember, nameOf } = settings;
  const timeoutMs = timeout ? 1000 * Number(timeout) : undefined;
  if (!server) throw invalid("set the server attribute to the faceveil server's URL");
  if (!MODES.includes(mode)) throw invalid('mode must be "sign-in", "enroll" or "confirm"');
  if (mode === "confirm" && !user) throw invalid('mode="confirm" needs the user attribute');
  if (timeoutMs !== undefined && !(timeoutMs > 0)) throw invalid("timeout must be a number of seconds");
  if (onToken && typeof onToken !== "function") throw invalid("onToken must be a function");
  requireSupportedBrowser();
  const client = stage.visit.client({ server, assets, keys, remember }, { nameOf, onPrompt });
  return { ...stage, client, passkey: keys === "passkey", models: new Models(embedder, assets), liveness, timeoutMs };
}

function invalid(message: string): FaceveilError {
  return new FaceveilError("invalid_argument", message);
}
