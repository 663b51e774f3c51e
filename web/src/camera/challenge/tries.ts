import type { DBSchema } from "idb";
import { database } from "../../client/database.js";
import { FaceveilError } from "../../client/errors.js";

const DAY_MS = 86_400_000;
const FAILURES_BEFORE_WAIT = 5;
const FIRST_WAIT_MS = 30_000;
const WAIT_GROWTH = 4;
const REMEMBERED_MS = 7 * DAY_MS;

interface Schema extends DBSchema {
  /** The times of the checks that were begun and not passed, oldest first. */
  failures: { key: string; value: { id: string; times: number[] } };
}

// Apart from the credentials, whose database a page of the first release must still be able to open.
const withDatabase = database<Schema>("faceveil-checks", "failures");

/** Counts failed checks, in every tab alike, so that a recording cannot be tried until it fits. */
export class Tries {
  readonly #credential: string | undefined;

  /** Without a credential's id, there is one count for the whole site. */
  constructor(credential?: string) {
    this.#credential = credential;
  }

  /** In seconds, and 0 if there is none. */
  async wait(): Promise<number> {
    return secondsLeft(await this.#change((times) => times));
  }

  async requireNoWait(): Promise<void> {
    refuseDuring(await this.wait());
  }

  /** A check counts from its first prompt, or anyone could leave one whose prompt does not suit them. */
  async begin(): Promise<void> {
    const earlier = await this.#change((times) => (secondsLeft(times) ? times : [...times, Date.now()]));
    refuseDuring(secondsLeft(earlier));
  }

  /** Any live face can pass a check. So a credential's earlier failures stand, until its owner has signed in. */
  async pass(): Promise<void> {
    await this.#change((times) => (this.#credential ? times.slice(0, -1) : []));
  }

  async clear(): Promise<void> {
    await this.#change(() => []);
  }

  /** Returns the times as they were. */
  #change(update: (times: number[]) => number[]): Promise<number[]> {
    const id = this.#credential ?? "";
    return withDatabase(async (db) => {
      const { store, done } = db.transaction("failures", "readwrite");
      const now = Date.now();
      // A clock that was put back must not make a wait longer.
      const times = ((await store.get(id))?.times ?? [])
        .map((time) => Math.min(time, now))
        .filter((time) => now - time < REMEMBERED_MS);
      const updated = update(times);
      await Promise.all([done, updated.length > 0 ? store.put({ id, times: updated }) : store.delete(id)]);
      return times;
    });
  }
}

function secondsLeft(times: number[]): number {
  if (times.length < FAILURES_BEFORE_WAIT) return 0;
  const wait = Math.min(DAY_MS, FIRST_WAIT_MS * WAIT_GROWTH ** (times.length - FAILURES_BEFORE_WAIT));
  return Math.max(0, Math.ceil((times.at(-1)! + wait - Date.now()) / 1000));
}

function refuseDuring(retryAfter: number): void {
  if (retryAfter) throw new FaceveilError("wait", "too many liveness checks have failed", { retryAfter });
}
