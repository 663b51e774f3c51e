import type { Samples } from "./embedding.js";
import type { Account } from "./store.js";
import type { Abortable, EnrollOptions, PasskeyOptions, SignInOptions, SignInResult } from "./types.js";

export type Lookup = Abortable & { user?: string };

export type SignedIn = Omit<SignInResult, "credential"> & { credential: Account };

/** The part of a client that depends on where its keys are. Arguments have been checked. */
export interface Keeper {
  /** The credentials that need no prompt, newest first. */
  list(): Promise<Account[]>;
  checkStorage(): Promise<void>;
  createPasskey(options: PasskeyOptions): Promise<void>;
  enroll(samples: Samples, options: EnrollOptions): Promise<Account>;
  signIn(samples: Samples, options: SignInOptions): Promise<SignedIn>;
  settle(lookup: Lookup): Promise<Account>;
  check(lookup: Lookup): Promise<Account>;
  lock(): void;
}
