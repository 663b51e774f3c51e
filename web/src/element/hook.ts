import { FaceveilError } from "../client/errors.js";
import { callApplication, reasonOf } from "./callback.js";

/** Within the token's life of 60 s, unless a slow renewal came first. */
const HOOK_MS = 30_000;

export interface NonceContext {
  user: string;
  /** With `mode="confirm"`: the text that the person saw when the capture began. */
  action: string | undefined;
  /** Aborts at the time limit. */
  signal: AbortSignal;
}

export interface TokenContext extends NonceContext {
  token: string;
  nonce: string;
}

/** It returns once the application has accepted the token, and throws an `Error` with its reason if it has not. */
export type TokenHook = (context: TokenContext) => unknown;

/** Only the time limit ends this: the application may have acted on the token by the time that someone cancels. */
export async function deliver(hook: TokenHook, context: Omit<TokenContext, "signal">): Promise<void> {
  const call = async (signal: AbortSignal) => {
    const answer = await hook({ ...context, signal });
    if (answer === false) throw new TypeError("it returned false, and must throw an Error to refuse");
    return answer;
  };
  try {
    await callApplication("onToken", call, undefined, HOOK_MS);
  } catch (error) {
    if (reasonOf(error)) throw error;
    // A request that failed or went unanswered may have been carried out all the same.
    const { message, cause } = error as FaceveilError;
    throw new FaceveilError("outcome_unknown", message, { cause });
  }
}

/** React and Vue pass a prop named `onToken` to `addEventListener`: React as "Token", Vue as "token" or "-token". */
export function isHookListener(type: string): boolean {
  return /^-?token$/i.test(type);
}

/** Only React's listener is the application's own function. Vue wraps it, and keeps its result and errors. */
export function hookOfListener(type: string, listener: unknown): TokenHook {
  if (type !== "Token" || typeof listener !== "function") {
    const message = `there is no "${type}" event: set the element's onToken property (in Vue, with :onToken.prop)`;
    throw new FaceveilError("invalid_argument", message);
  }
  return (context) => {
    const verdict: unknown = listener(context);
    // Should React ever wrap it too, there would be nothing to wait for.
    if (verdict instanceof Promise) return verdict;
    throw new TypeError("as a prop of <face-login>, it must return a promise");
  };
}
