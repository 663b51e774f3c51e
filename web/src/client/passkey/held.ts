import { FaceveilError } from "../errors.js";
import type { Account } from "../store.js";
import { type Answer, signalGone } from "./webauthn.js";

/** Long enough to pose a few times. After it, whoever finds the page open needs the passkey again. */
const HOLD_MS = 300_000;

/** A passkey that was made for an enrolment which has not succeeded yet. */
export interface Draft {
  user: string;
  profile: string;
  /** A request under it is on its way, or went unanswered. */
  mayBeStored: boolean;
}

/** A passkey that has answered a prompt. Its secret is in memory only, until it is released or the page is left. */
export class Held {
  draft: Draft | undefined;
  /** The credential that the server last named for it. */
  account: Account | undefined;
  #answer: Answer;
  readonly #expires = Date.now() + HOLD_MS;
  readonly #release = new AbortController();

  constructor(answer: Answer, draft?: Draft) {
    this.#answer = answer;
    this.draft = draft;
    const { signal } = this.#release;
    const timer = setTimeout(() => this.release(), HOLD_MS);
    signal.addEventListener("abort", () => clearTimeout(timer));
    addEventListener("pagehide", () => this.release(), { signal });
  }

  get live(): boolean {
    // Timers stand still while a device sleeps.
    if (Date.now() > this.#expires) this.release();
    return !this.#release.signal.aborted;
  }

  /** Use its secret before the next await: a release zeroes it, and keys made of zeroes would be known to all. */
  get answer(): Answer {
    this.requireLive();
    return this.#answer;
  }

  requireLive(): void {
    if (!this.live) throw new FaceveilError("passkey_cancelled", "the passkey was locked, or its time has run out");
  }

  /** Takes the answer to a second prompt. */
  complete({ secret }: Answer): void {
    if (this.live) this.#answer = { ...this.#answer, secret };
    else secret?.fill(0);
  }

  /** The server will never again take its credential. */
  discard(): void {
    this.draft = undefined;
    this.release();
    signalGone({ id: this.#answer.id });
  }

  release(): void {
    if (this.#release.signal.aborted) return;
    this.#release.abort();
    this.#answer.secret?.fill(0);
    if (this.draft && !this.draft.mayBeStored) this.discard();
  }
}
