import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { createAdmin } from "./index.js";

const [ours, foreign] = [await generateKeyPair("EdDSA"), await generateKeyPair("EdDSA")];
const keys = [{ ...(await exportJWK(ours.publicKey)), kid: "1", alg: "EdDSA" }];
const options = {
  server: "http://127.0.0.1",
  origin: "https://app.example/",
  fetch: async () => Response.json({ keys }),
};
const admin = createAdmin(options);

const iat = Math.floor(Date.now() / 1000);
const claims = {
  iss: "faceveil",
  aud: "https://app.example",
  sub: "alice",
  nonce: "n",
  cred: "c",
  dev: "d",
  enrolled_at: iat - 100,
  jti: "j",
  iat,
  exp: iat + 600,
};
const token = (changes = {}, key = ours.privateKey) =>
  new SignJWT({ ...claims, ...changes }).setProtectedHeader({ alg: "EdDSA", kid: "1" }).sign(key);

test("accepts a token for this origin, nonce and user", async () => {
  expect(await admin.verify(await token(), { nonce: "n", user: "alice" })).toEqual({
    user: "alice",
    credential: "c",
    device: "d",
    enrolledAt: new Date((iat - 100) * 1000),
    tokenId: "j",
    issuedAt: new Date(iat * 1000),
  });
});

test.each([
  ["another origin", token({ aud: "https://other.example" })],
  ["another issuer", token({ iss: "other" })],
  ["another user", token({ sub: "bob" })],
  ["another nonce", token({ nonce: "m" })],
  ["no nonce", token({ nonce: undefined })],
  ["an expiry in the past", token({ exp: iat - 60 })],
  ["no expiry", token({ exp: undefined })],
  ["no device", token({ dev: undefined })],
  ["another key", token({}, foreign.privateKey)],
  ["no signature", new UnsecuredJWT(claims).encode()],
  ["no token", undefined],
])("refuses %s", async (_, refused) => {
  await expect(admin.verify(await refused, { nonce: "n", user: "alice" })).rejects.toMatchObject({
    code: "invalid_token",
  });
});

test.each([undefined, {}, { nonce: "" }, { nonce: "n", user: undefined }])(
  "a session that gives %o accepts nothing",
  async (expected) => {
    await expect(admin.verify(await token({ nonce: expected?.nonce }), expected)).rejects.toMatchObject({
      code: "invalid_argument",
    });
  },
);

test("a step-up wants an enrolment of some age", async () => {
  const verify = async (minAgeSeconds: number, changes = {}) =>
    admin.verify(await token(changes), { nonce: "n", minAgeSeconds });
  await expect(verify(100)).resolves.toMatchObject({ user: "alice" });
  await expect(verify(100.5)).rejects.toMatchObject({ code: "enrolled_too_recently", retryAfter: 1 });
  await expect(verify(3600)).rejects.toMatchObject({ code: "enrolled_too_recently", retryAfter: 3500 });
  await expect(verify(3600, { nonce: "m" })).rejects.toMatchObject({ code: "invalid_token" });
  // The node that enrolled had a faster clock.
  await expect(verify(0, { enrolled_at: iat + 2 })).resolves.toMatchObject({ user: "alice" });
  await expect(verify(1, { enrolled_at: iat + 2 })).rejects.toMatchObject({ code: "enrolled_too_recently" });
  for (const enrolled_at of [undefined, null, "0"]) {
    await expect(verify(0, { enrolled_at })).rejects.toMatchObject({ code: "invalid_token" });
  }
});

test.each([NaN, Infinity, -1, "60", null, undefined])("an age of %o is an error", async (minAgeSeconds) => {
  await expect(admin.verify(await token(), { nonce: "n", minAgeSeconds })).rejects.toMatchObject({
    code: "invalid_argument",
  });
});

test("a token that says nothing of the enrolment counts as just enrolled", async () => {
  const verified = await admin.verify(await token({ enrolled_at: undefined }), { nonce: "n" });
  expect(verified.enrolledAt).toEqual(verified.issuedAt);
});

test("an outage is not a bad token", async () => {
  const cutOff = createAdmin({ ...options, fetch: async () => new Response("", { status: 503 }) });
  await expect(cutOff.verify(await token(), { nonce: "n" })).rejects.toMatchObject({ code: "unavailable" });
});
