import { expect, test } from "vitest";
import { FaceveilError } from "../client/errors.js";
import { callApplication, reasonOf } from "./callback.js";

class Refusal extends Error {}

test.each([
  [new Error(" Your balance is too low. "), "Your balance is too low."],
  [new Refusal("<b> is not a name"), "<b> is not a name"],
  [new TypeError("Failed to fetch"), undefined],
  [new SyntaxError("Unexpected token '<'"), undefined],
  [new DOMException("signal timed out", "TimeoutError"), undefined],
  [new FaceveilError("unauthorized", "the admin token is wrong"), undefined],
  [Object.assign(new Error("Network Error"), { name: "AxiosError" }), undefined],
  [new Error("<!DOCTYPE html><title>502 Bad Gateway</title>"), undefined],
  [new Error('{"error":"nope"}'), undefined],
  [new Error("x".repeat(301)), undefined],
  [new Error(), undefined],
  ["a string", undefined],
])("the reason of %s", async (thrown, reason) => {
  const error = await callApplication("onToken", () => Promise.reject(thrown)).catch((caught: unknown) => caught);
  expect(error).toMatchObject({ code: "callback_failed", cause: thrown });
  expect(reasonOf(error)).toBe(reason);
});
