import type { DBSchema } from "idb";
import { abortError } from "./abort.js";
import { database, storageError } from "./database.js";
import { signWith } from "./signature.js";

/** A stored format: every later release must read it. Nothing in it comes from a face. */
export interface StoredCredential {
  format: 1;
  id: string;
  server: string;
  user: string;
  label: string;
  model: string;
  profile: string;
  createdAt: number;
  transformKey: Uint8Array;
  publicKey: string;
  /** Not extractable. It is a P-256 key, or an Ed25519 one from a passkey or the first release. */
  signingKey: CryptoKey;
  /** The grant, for as long as it is unknown whether the enrolment reached the server. */
  pendingGrant?: string;
  /** With `pendingGrant`: the id of the credential that this one renews. */
  renews?: string;
  /** If the keys came from a passkey: its user handle. */
  handle?: string;
}

/** What is known of a credential without its keys. */
export type Account = Pick<
  StoredCredential,
  "id" | "user" | "label" | "model" | "profile" | "createdAt" | "pendingGrant"
>;

interface Schema extends DBSchema {
  credentials: { key: string; value: StoredCredential };
}

// Apart, so that neither kind of client can fall back on the other's keys.
const NAMES = { device: "faceveil", passkey: "faceveil-passkeys" };
const DATABASES = {
  device: database<Schema>(NAMES.device, "credentials"),
  passkey: database<Schema>(NAMES.passkey, "credentials"),
};

/** Unlike reading a store, this creates no database for a visitor who has none. */
export async function mayHoldKeys(keys: keyof typeof NAMES = "device"): Promise<boolean> {
  return (await indexedDB.databases()).some(({ name }) => name === NAMES[keys]);
}

/** This browser's credentials at one server. */
export class Store {
  readonly #server: string;
  readonly #withDatabase: typeof DATABASES.device;

  constructor(server: string, keys: keyof typeof DATABASES = "device") {
    this.#server = server;
    this.#withDatabase = DATABASES[keys];
  }

  /** Newest first. */
  async list(): Promise<StoredCredential[]> {
    const [all] = await this.#withDatabase((db) => {
      // Unless `done` is awaited, clearing the site's data in mid-read is an unhandled rejection.
      const { store, done } = db.transaction("credentials");
      return Promise.all([store.getAll(), done]);
    });
    return all.filter((stored) => stored.server === this.#server).sort((a, b) => b.createdAt - a.createdAt);
  }

  async ofUser(user: string): Promise<StoredCredential[]> {
    return (await this.list()).filter((stored) => stored.user === user);
  }

  /** Saves and deletes in one transaction, which is on disk when this returns. */
  change({ save, remove = [] }: { save?: StoredCredential; remove?: StoredCredential[] }): Promise<void> {
    return this.#withDatabase(async (db) => {
      const { store, done } = db.transaction("credentials", "readwrite", { durability: "strict" });
      await Promise.all([done, save && store.put(save), ...remove.map(({ id }) => store.delete(id))]);
    });
  }

  /** Writes a key, and checks that it comes back able to sign. The same transaction deletes it, so no call sees it. */
  check(signingKey: CryptoKey): Promise<void> {
    return this.#withDatabase(async (db) => {
      const id = "check";
      const { store, done } = db.transaction("credentials", "readwrite", { durability: "strict" });
      const record = { id, signingKey } as StoredCredential;
      const [, , kept] = await Promise.all([done, store.put(record), store.get(id), store.delete(id)]);
      if (!kept) throw new Error("a key that was stored did not come back");
      await signWith(kept.signingKey, new Uint8Array(1));
    });
  }

  /** Records that the server has a credential, which ends the ones before it. */
  async confirm(pending: StoredCredential, earlier: StoredCredential[]): Promise<StoredCredential> {
    const confirmed = { ...pending, pendingGrant: undefined, renews: undefined };
    await this.change({ save: confirmed, remove: earlier });
    // Asks the browser not to evict the keys when space is short. Firefox asks the user, so nothing waits for it.
    navigator.storage?.persist?.().catch(() => {});
    return confirmed;
  }

  /** Runs work on a user's credentials while no other call, in any tab, can change or use them. */
  async exclusively<T>(
    user: string,
    signal: AbortSignal | undefined,
    work: (own: StoredCredential[]) => Promise<T>,
  ): Promise<T> {
    try {
      return await navigator.locks.request(`faceveil ${this.#server} ${user}`, { signal }, async () =>
        work(await this.ofUser(user)),
      );
    } catch (error) {
      if (signal?.aborted && error === signal.reason) throw abortError(signal);
      // A browser that blocks the site's data refuses its locks too.
      throw error instanceof DOMException && error.name === "SecurityError" ? storageError(error) : error;
    }
  }
}
