import type { BetterFetch, ClientStore } from "better-auth/client";
import { FaceveilError } from "../client/errors.js";
import { type Refusal, translate } from "./translate.js";

const RATE_LIMITED = { code: "RATE_LIMITED", message: "Too many tries. Wait a minute, then try again." };

/** Returns a function that calls a route, and whose errors the elements can show. With no body, it sends a GET. */
export function requester($fetch: BetterFetch, $store: ClientStore) {
  return async <Reply>(path: string, body: object | undefined, signal: AbortSignal): Promise<Reply> => {
    const { data, error } = await $fetch<Reply, Refusal>(path, {
      method: body ? "POST" : "GET",
      body,
      signal,
      throw: false,
    });
    if (!error) return data;
    // The page still believes in a session that has ended.
    if (error.status === 401) $store.notify("$sessionSignal");
    if (error.status === 429) throw new Error(await translate(RATE_LIMITED));
    // A reason tells the element that nothing happened, and a removal may have happened before faceveil fell silent.
    const unsure = path === "/face/remove-device" && error.status >= 500;
    if (!unsure && /^(FACE_|BANNED_USER$)/.test(error.code ?? "")) throw new Error(await translate(error));
    // For this kind of error, the element uses its own words.
    throw new FaceveilError("unavailable", `${path} gave status ${error.status}: ${error.message ?? "no message"}`);
  };
}
