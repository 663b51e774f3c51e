import { FaceveilError, requireText } from "../client/errors.js";
import { Api } from "../client/http.js";
import { createVerifier, type Expected, type Verified } from "./verify.js";

export interface AdminOptions {
  /** The faceveil server's URL, as your backend reaches it. */
  server: string | URL;
  /** Where the admin routes are, if the server has them on a listener of their own. */
  adminServer?: string | URL;
  /** The server's FACEVEIL_ADMIN_TOKEN. `verify` alone does not need it. */
  adminToken?: string;
  /** The origin of your pages, such as `https://app.example`. Grants are for it, and tokens must be. */
  origin: string;
  /** The `iss` of the server's tokens. The default is `faceveil`. */
  issuer?: string;
  /** How long one request may take. The default is 15,000. */
  timeoutMs?: number;
  /** Sends the requests in place of the global `fetch`, for example through a Worker's service binding. */
  fetch?: typeof fetch;
}

/** One of a user's devices. */
export interface CredentialInfo {
  id: string;
  /** Stays the same when a renewal changes `id`. `verify` gives it too. */
  device: string;
  /** The user's own text: escape it. */
  label: string;
  profile: string;
  origin: string;
  consent: string;
  status: "active" | "waiting" | "disabled" | "retired";
  failures: number;
  lifetimeFailures: number;
  /** When the face was first enrolled on this device, in Unix milliseconds. A renewal keeps it. */
  createdAt: number;
  lastUsedAt?: number;
  /** Set if a passkey holds the keys. `synced` is the device's word that the passkey's provider had backed it up. */
  passkey?: { handle: string; synced: boolean };
}

export interface Admin {
  /** Allows one enrolment in the next five minutes. Call it only for a user whom you have just authenticated. */
  grant(user: string, options?: { consent?: string }): Promise<string>;
  /** Oldest first. */
  credentials(user: string): Promise<CredentialInfo[]>;
  /**
   * Destroys a credential, or the one that it was renewed to, and returns false if that was done before.
   * Another user's id throws `unknown_credential`.
   */
  revoke(user: string, id: string): Promise<boolean>;
  /** Destroys all of the user's credentials, and returns their number. */
  erase(user: string): Promise<number>;
  /** Throws `invalid_token` unless the server signed the token, lately, for this origin, nonce and user. */
  verify(token: string, expected: Expected): Promise<Verified>;
}

/** Returns the backend's side of faceveil. */
export function createAdmin(options: AdminOptions): Admin {
  if (!URL.canParse(options.origin) || new URL(options.origin).origin === "null") {
    throw new FaceveilError("invalid_argument", "origin must be the origin of your pages, such as https://app.example");
  }
  const { origin } = new URL(options.origin);
  const adminToken = options.adminToken?.trim() ?? "";
  const api = new Api(
    { ...options, server: options.adminServer ?? options.server },
    { Authorization: `Bearer ${adminToken}` },
  );

  async function post<Reply>(route: string, user: string, fields: object, expected: keyof Reply): Promise<Reply> {
    // fetch would quote a token that cannot be a header in its error.
    if (!/^[ -~]+$/.test(adminToken))
      throw new FaceveilError("invalid_argument", "adminToken must be one line of ASCII");
    requireText("user", user);
    return api.post<Reply>(`v1/admin/${route}`, { user, ...fields }, expected);
  }

  return {
    grant: async (user, { consent } = {}) =>
      (await post<{ grant: string }>("grant", user, { origin, consent }, "grant")).grant,
    credentials: async (user) =>
      (await post<{ credentials: CredentialInfo[] }>("credentials", user, {}, "credentials")).credentials,
    revoke: async (user, credential) =>
      (await post<{ destroyed: number }>("revoke", user, { credential }, "destroyed")).destroyed > 0,
    erase: async (user) => (await post<{ destroyed: number }>("erase", user, {}, "destroyed")).destroyed,
    verify: createVerifier(new Api(options), options.issuer ?? "faceveil", origin),
  };
}
