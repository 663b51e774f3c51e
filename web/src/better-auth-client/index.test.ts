import { createAuthClient } from "better-auth/client";
import { afterEach, expect, test, vi } from "vitest";
import { ERROR_CODES } from "../better-auth/refusals.js";
import { callApplication, reasonOf } from "../element/callback.js";
import { faceveilClient } from "./index.js";
import { TRANSLATIONS } from "./translations/index.js";

afterEach(() => void vi.unstubAllGlobals());

function faceAnswering(status: number, body: object) {
  return createAuthClient({
    baseURL: "http://127.0.0.1",
    plugins: [faceveilClient({ server: "/face" })],
    fetchOptions: { throw: true, customFetchImpl: async () => Response.json(body, { status }) },
  }).face;
}

/** What the element would show, if not its own words. */
const shown = (call: (signal: AbortSignal) => unknown) =>
  callApplication("callback", call).then(() => "success", reasonOf);

test.each([
  [403, "FACE_TWO_FACTOR", "The server's sentence."],
  [403, "BANNED_USER", "The server's sentence."],
  [503, "FACE_UNAVAILABLE", "The server's sentence."],
  [429, undefined, "Too many tries. Wait a minute, then try again."],
  [400, "VALIDATION_ERROR", undefined],
  [403, "INVALID_ORIGIN", undefined],
  [500, undefined, undefined],
])("a sign-in that gets %i %s shows %s", async (status, code, reason) => {
  const { onToken } = faceAnswering(status, { code, message: "The server's sentence." }).signIn();
  expect(await shown((signal) => onToken({ token: "t", nonce: "n", signal }))).toBe(reason);
});

test.each([
  ["de-AT", 403, "FACE_DEVICE_REMOVED", "Dieses Gerät wurde entfernt. Melden Sie sich anders an."],
  ["ru", 403, "FACE_TOO_RECENT", "Повторите через 21 минуту."],
  ["pt_BR", 429, undefined, "Muitas tentativas."],
  ["de", 403, "BANNED_USER", "The server's sentence."],
  ["sw", 403, "FACE_DEVICE_REMOVED", "The server's sentence."],
  ["not a language", 403, "FACE_DEVICE_REMOVED", "The server's sentence."],
])("a page in %s that gets %i %s shows %s", async (lang, status, code, reason) => {
  vi.stubGlobal("document", { documentElement: { lang } });
  const { getGrant } = faceAnswering(status, { code, message: "The server's sentence.", retryAfter: 1201 }).enroll();
  expect(await shown((signal) => getGrant({ signal }))).toContain(reason);
});

test.each(Object.entries(TRANSLATIONS))("%s has each refusal, and says when to come back", async (_, load) => {
  const { default: table } = await load();
  expect(Object.keys(table)).toEqual([...Object.keys(ERROR_CODES), "RATE_LIMITED"]);
  expect(table.FACE_TOO_RECENT).toContain("{when}");
});

test("a removal that an outage cut short is not called refused", async () => {
  const { removeDevice } = faceAnswering(503, { code: "FACE_UNAVAILABLE", message: "Down." }).devices({ id: "u" });
  expect(await shown((signal) => removeDevice("id", { signal }))).toBeUndefined();
});

test("a user whose name the browser has lost is not shown as an id", () => {
  expect(faceAnswering(200, {}).signIn().nameOf("Zq81LkT0pXw4")).toBe("…pXw4");
});
