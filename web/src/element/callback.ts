import { within } from "../client/abort.js";
import { FaceveilError, hasCode } from "../client/errors.js";

const CALLBACK_MS = 15_000;
const MAX_REASON_LENGTH = 300;

/**
 * Calls one of the application's callbacks, with a signal that aborts with `outer` or at the time limit.
 * It throws `timeout`, `aborted`, or `callback_failed` with the callback's error as the cause.
 */
export async function callApplication<T>(
  name: string,
  call: (signal: AbortSignal) => Promise<T> | T,
  outer?: AbortSignal,
  limitMs = CALLBACK_MS,
): Promise<T> {
  const attempt = async (signal: AbortSignal) => {
    try {
      signal.throwIfAborted();
      const answer = await call(signal);
      // fetch does not throw when it is refused.
      if (answer instanceof Response && !answer.ok) throw new TypeError(`it returned status ${answer.status}`);
      return answer;
    } catch (cause) {
      throw new FaceveilError("callback_failed", `${name} failed: ${String(cause)}`, { cause });
    }
  };
  return within(limitMs, outer, attempt).catch((error: unknown) => {
    if (!hasCode(error, "timeout")) throw error;
    throw new FaceveilError("timeout", `${name} gave no answer in ${limitMs / 1000} s`, { cause: error.cause });
  });
}

/** The application's words for the user, if an error of `callApplication` has any. */
export function reasonOf(error: unknown): string | undefined {
  const cause = hasCode(error, "callback_failed") && error.cause;
  // Browsers and HTTP libraries name their errors. Those are for developers, and do not say that nothing was done.
  if (!(cause instanceof Error) || cause.name !== "Error") return undefined;
  const reason = cause.message.trim();
  // A proxy's error page, or a body of JSON, that was passed on unread.
  const isDocument = /^(<!doctype|<html|\{\s*"|\[object )/i.test(reason) || reason.length > MAX_REASON_LENGTH;
  return reason && !isDocument ? reason : undefined;
}

/** For a callback that is missing, or that gave something other than `wanted`. */
export function badCallback(name: string, wanted: string): FaceveilError {
  const message =
    `set the element's ${name} to a function that gets ${wanted} from your backend. A framework may drop it if the ` +
    `element is defined after it is rendered: in React use faceveil/react, and in Vue write :${name}.prop`;
  return new FaceveilError("invalid_argument", message);
}
