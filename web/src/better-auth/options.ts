import { FaceveilError } from "../client/errors.js";
import type { Admin, AdminOptions } from "../server/index.js";

export interface Policy {
  /** How long after signing in without a face a user may enrol one. The default is 600. */
  freshSeconds?: number;
  /** How long ago a face must have been enrolled to confirm an action. The default is 86,400: a day. */
  minAgeSeconds?: number;
  /** Lets a face sign in to an account that has turned on the two-factor plugin, with no code. */
  replacesTwoFactor?: boolean;
  /** Names the text that users agree to. It is stored with each enrolment. */
  consent?: string;
}

export interface Connection extends Omit<AdminOptions, "origin" | "adminToken" | "timeoutMs"> {
  /** The origin of your pages. The default is that of Better Auth's `baseURL`. */
  origin?: string;
  /** The default is the environment's FACEVEIL_ADMIN_TOKEN. */
  adminToken?: string;
  /** How long one request may take. The default is 5,000. */
  timeoutMs?: number;
}

export type FaceveilOptions = Policy & (Connection | { admin: Admin });

export type Settings = Policy & { freshSeconds: number; minAgeSeconds: number };

export function settingsOf(policy: Policy): Settings {
  const { freshSeconds = 600, minAgeSeconds = 86_400, replacesTwoFactor, consent } = policy;
  for (const [name, seconds] of Object.entries({ freshSeconds, minAgeSeconds })) {
    if (!Number.isFinite(seconds) || seconds < 0) {
      throw new FaceveilError("invalid_argument", `${name} must be a number of seconds, zero or more`);
    }
  }
  return { freshSeconds, minAgeSeconds, replacesTwoFactor, consent };
}
