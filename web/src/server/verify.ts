import { createRemoteJWKSet, customFetch, errors, jwtVerify } from "jose";
import { FaceveilError, requireText } from "../client/errors.js";
import type { Api } from "../client/http.js";

export interface Expected {
  /** The nonce that you gave this browser session. Delete it before you verify, so that a token works once. */
  nonce: string;
  /** For a step-up: the user who is already signed in. Leave the field out to accept any user. */
  user?: string;
}

export interface Verified {
  user: string;
  /** The id of the credential that signed in. A renewal may have replaced it since; `revoke` follows that. */
  credential: string;
  tokenId: string;
  issuedAt: Date;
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
    const { payload } = await jwtVerify<{ sub: string; cred: string; jti: string; iat: number }>(token, keys, {
      algorithms: ["EdDSA"],
      issuer,
      audience,
      subject: expected.user,
      requiredClaims: ["sub", "cred", "jti", "iat", "exp"],
      clockTolerance: 5,
    }).catch((cause: unknown) => {
      throw cause instanceof errors.JOSEError ? new FaceveilError("invalid_token", cause.message, { cause }) : cause;
    });
    if (payload.nonce !== expected.nonce) throw new FaceveilError("invalid_token", "the token is for another nonce");
    return {
      user: payload.sub,
      credential: payload.cred,
      tokenId: payload.jti,
      issuedAt: new Date(payload.iat * 1000),
    };
  };
}
