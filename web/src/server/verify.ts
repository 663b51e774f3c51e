import { createRemoteJWKSet, customFetch, errors, jwtVerify } from "jose";
import { FaceveilError, requireText } from "../client/errors.js";
import type { Api } from "../client/http.js";

export interface Expected {
  /** The nonce that you gave this browser session. Delete it before you verify, so that a token works once. */
  nonce: string;
  /** For a step-up: the user who is already signed in. Leave the field out to accept any user. */
  user?: string;
  /**
   * For a step-up: how long the face must have been enrolled, since whoever sits at a signed-in browser may be able to
   * enrol their own. A younger one throws `enrolled_too_recently`. Leave the field out to accept any age.
   */
  minAgeSeconds?: number;
}

export interface Verified {
  user: string;
  /** The id of the credential that signed in. A renewal may have replaced it since; `revoke` follows that. */
  credential: string;
  /** Stays the same across renewals. */
  device: string;
  /** When the face was first enrolled on this device. If the server does not say, it is `issuedAt`. */
  enrolledAt: Date;
  tokenId: string;
  issuedAt: Date;
}

interface Claims {
  sub: string;
  cred: string;
  dev: string;
  enrolled_at?: number;
  jti: string;
  iat: number;
}

export function createVerifier(
  api: Api,
  issuer: string,
  audience: string,
): (token: string, expected: Expected) => Promise<Verified> {
  // A new key is fetched at once, and a withdrawn one is dropped within a minute.
  const keys = createRemoteJWKSet(new URL(".well-known/jwks.json", api.url), {
    cooldownDuration: 1000,
    cacheMaxAge: 60_000,
    [customFetch]: async () => Response.json(await api.get<{ keys: unknown }>(".well-known/jwks.json", "keys")),
  });

  return async (token, expected) => {
    requireText("nonce", expected?.nonce);
    // { user: session.user } must not accept everyone when the session turns out to have no user.
    if ("user" in expected) requireText("user", expected.user);
    if ("minAgeSeconds" in expected) requireSeconds(expected.minAgeSeconds);
    const { payload } = await jwtVerify<Claims>(token, keys, {
      algorithms: ["EdDSA"],
      issuer,
      audience,
      subject: expected.user,
      requiredClaims: ["sub", "cred", "dev", "jti", "iat", "exp"],
      clockTolerance: 5,
    }).catch((cause: unknown) => {
      throw cause instanceof errors.JOSEError ? new FaceveilError("invalid_token", cause.message, { cause }) : cause;
    });
    if (payload.nonce !== expected.nonce) throw new FaceveilError("invalid_token", "the token is for another nonce");
    if (expected.minAgeSeconds !== undefined) requireAge(payload, expected.minAgeSeconds);
    return {
      user: payload.sub,
      credential: payload.cred,
      device: payload.dev,
      enrolledAt: new Date((payload.enrolled_at ?? payload.iat) * 1000),
      tokenId: payload.jti,
      issuedAt: new Date(payload.iat * 1000),
    };
  };
}

function requireSeconds(value: unknown): void {
  if (typeof value !== "number" || !Number.isFinite(value) || value < 0) {
    throw new FaceveilError("invalid_argument", "minAgeSeconds must be a finite number that is not negative");
  }
}

function requireAge({ iat, enrolled_at }: Claims, minAgeSeconds: number): void {
  if (typeof enrolled_at !== "number") {
    throw new FaceveilError("invalid_token", "the token does not say when the face was enrolled");
  }
  // Both times are the server's, so this machine's clock has no say.
  const retryAfter = Math.ceil(minAgeSeconds - Math.max(0, iat - enrolled_at));
  if (retryAfter > 0) {
    throw new FaceveilError("enrolled_too_recently", "the face was enrolled too recently", { retryAfter });
  }
}
