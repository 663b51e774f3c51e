import { abortError, unlessAborted } from "../abort.js";
import { probe } from "../attempt.js";
import type { Session } from "../ceremony.js";
import { chooseCredential, chooseProfile } from "../choose.js";
import type { Connection } from "../connection.js";
import { formatDate } from "../date.js";
import type { Samples } from "../embedding.js";
import { enrollOptions } from "../enroll.js";
import { FaceveilError, hasCode } from "../errors.js";
import type { Keeper, Lookup, SignedIn } from "../keeper.js";
import type { EnrollOptionsReply, OfferedProfile } from "../messages.js";
import type { Account, StoredCredential } from "../store.js";
import type { ClientOptions, EnrollOptions, PasskeyOptions, PasskeyPrompt, SignInOptions } from "../types.js";
import { trialKey } from "./ed25519.js";
import { enroll } from "./enroll.js";
import { Held } from "./held.js";
import { findKeys, lookUp, noPrf, randomBytes, siteOf, withKeys } from "./keys.js";
import { signInPrompted, signInRemembered } from "./sign-in.js";
import { create, get, requirePasskeys, signalGone } from "./webauthn.js";

/** The credential cannot sign in, now or later. */
const FINISHED = ["revoked", "disabled", "unknown_credential", "profile_retired", "bad_record"];

type Use<T> = (session: Session, keys: StoredCredential) => Promise<T>;

/** Keys that derive from a passkey. One prompt serves until a sign-in or an enrolment succeeds. */
export class PasskeyKeeper implements Keeper {
  readonly #connection: Connection;
  readonly #options: ClientOptions;
  #held: Held | undefined;
  /** Aborts the prompt that is open. */
  #locking = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  /** Kept when the last click was too long ago, so that the next leads straight to the prompt. */
  #ready: { grant: string; reply: EnrollOptionsReply } | undefined;

  constructor(connection: Connection, options: ClientOptions) {
    this.#connection = connection;
    this.#options = options;
  }

  async list(): Promise<Account[]> {
    const account = this.#held?.live ? this.#held.account : undefined;
    return account ? [account] : this.#remembered();
  }

  async checkStorage(): Promise<void> {
    await requirePasskeys();
    if (this.#options.remember) await this.#connection.store.check((await trialKey()).signingKey);
  }

  async createPasskey(options: PasskeyOptions): Promise<void> {
    await this.#enrolling(options, undefined, async () => {});
  }

  enroll(samples: Samples, options: EnrollOptions): Promise<Account> {
    return this.#enrolling(options, samples, (session, passkey, offer) =>
      enroll({ ...session, samples }, passkey, offer, options, async (keys) => {
        passkey.release();
        // Even if another client remembered them, or it would go on signing in against the earlier face.
        const { store } = session;
        await store
          .ofUser(keys.user)
          .then((remove) => store.change({ remove }))
          .catch(() => {});
        await this.#keep(keys);
        return keys;
      }),
    );
  }

  signIn(samples: Samples, options: SignInOptions): Promise<SignedIn> {
    return this.#withLive(
      options,
      (session, keys) => signInRemembered({ ...session, samples }, keys, options),
      async (session, keys, passkey) => {
        const result = await signInPrompted({ ...session, samples }, passkey, keys, options, (kept) =>
          this.#keep(kept),
        );
        passkey.release();
        return result;
      },
    );
  }

  settle(lookup: Lookup): Promise<Account> {
    return this.check(lookup);
  }

  check(lookup: Lookup): Promise<Account> {
    return this.#withLive(
      lookup,
      (session, keys) => probe(session, keys).then(() => keys),
      async (_, keys) => keys,
    );
  }

  lock(): void {
    this.#locking.abort();
    this.#locking = new AbortController();
    this.#held?.release();
  }

  /** A browser shows one prompt at a time, and a double click must not make two passkeys. */
  #inTurn<T>(outer: AbortSignal | undefined, work: (prompting: AbortSignal) => Promise<T>): Promise<T> {
    const prompting = outer ? AbortSignal.any([outer, this.#locking.signal]) : this.#locking.signal;
    const before = this.#queue;
    const done = unlessAborted(before, prompting).then(() => {
      this.#connection.check();
      return work(prompting);
    });
    this.#queue = Promise.allSettled([before, done]).then(() => {});
    return done;
  }

  #announced<T>(prompt: PasskeyPrompt, ask: () => Promise<T>): Promise<T> {
    // Apart from the call, so that the application's error cannot lose the answer.
    const announce = (open?: PasskeyPrompt) => queueMicrotask(() => this.#options.onPrompt?.(open));
    announce(prompt);
    return ask().finally(announce);
  }

  /** A prompt can succeed in the moment in which it is aborted. */
  #hold(passkey: Held, prompting: AbortSignal): Held {
    if (!prompting.aborted) return (this.#held = passkey);
    passkey.release();
    throw abortError(prompting);
  }

  #enrolling<T>(
    options: PasskeyOptions,
    samples: Samples | undefined,
    use: (session: Session, passkey: Held, offer: OfferedProfile) => Promise<T>,
  ): Promise<T> {
    const { grant, model, signal } = options;
    return this.#inTurn(signal, async (prompting) => {
      await requirePasskeys();
      return this.#connection.inSession(signal, async (session) => {
        const reply = this.#ready?.grant === grant ? this.#ready.reply : await enrollOptions(session, grant);
        this.#ready = undefined;
        const offer = chooseProfile(reply.profiles, model, samples?.[0].length);
        if (samples) session.wasm.checkOnePerson(samples, offer.linkCosine);
        const passkey = await this.#draft(session, reply.user, offer, prompting).catch((error: unknown) => {
          if (hasCode(error, "passkey_needs_click")) this.#ready = { grant, reply };
          throw error;
        });
        return use(session, passkey, offer);
      });
    });
  }

  /** The passkey that was made for this enrolment, or else a new one. */
  async #draft(session: Session, user: string, { profile }: OfferedProfile, prompting: AbortSignal): Promise<Held> {
    let passkey = this.#held;
    let lacksPrf = false;
    if (!passkey?.live || passkey.draft?.user !== user || passkey.draft.profile !== profile) {
      passkey?.release();
      const handle = session.wasm.bytes("newHandle", ...siteOf(session), profile, randomBytes()).slice();
      const answer = await this.#announced("create", () =>
        create(handle, this.#options.nameOf?.(user) || defaultName(user), prompting),
      );
      passkey = this.#hold(new Held(answer, { user, profile, mayBeStored: false }), prompting);
      lacksPrf = answer.lacksPrf;
    }
    if (!passkey.answer.secret && !lacksPrf) {
      const made = passkey.answer;
      passkey.complete(await this.#announced("again", () => get(prompting, made)));
    }
    if (passkey.answer.secret) return passkey;
    passkey.release();
    throw noPrf();
  }

  /** Uses the keys of the user's live credential: remembered ones while they work, and otherwise the passkey's. */
  #withLive<T>(
    { user, signal }: Lookup,
    useRemembered: Use<T>,
    usePrompted: (session: Session, keys: StoredCredential, passkey: Held) => Promise<T>,
  ): Promise<T> {
    return this.#inTurn(signal, async (prompting) => {
      let passkey = this.#held;
      if (!passkey?.live || passkey.draft || isOther(passkey.account, user)) {
        passkey?.release();
        const own = (await this.#remembered()).filter((keys) => !isOther(keys, user));
        const used = own.length > 0 && (await this.#tryRemembered(chooseCredential(own, {}), signal, useRemembered));
        if (used) return used.result;
        passkey = await this.#prompt(prompting);
      }
      const held = passkey;
      return this.#connection.inSession(signal, async (session) => {
        const run = async () =>
          withKeys(await findKeys(session, held), async (keys) => {
            if (isOther(keys, user)) throw new FaceveilError("wrong_passkey", "the passkey is another user's");
            return usePrompted(session, keys, held);
          });
        // Another device may have renewed it in between. That refusal counts no attempt.
        return run()
          .catch((error: unknown) => (hasCode(error, "revoked") && held.live ? run() : Promise.reject(error)))
          .catch((error: unknown) => {
            // A wait names no user, and another's passkey must not stand in the way of the right one.
            const unnamed = hasCode(error, "wait") && !held.account;
            if (unnamed || hasCode(error, ...FINISHED, "wrong_passkey", "passkey_no_prf")) held.release();
            throw error;
          });
      });
    });
  }

  async #prompt(prompting: AbortSignal): Promise<Held> {
    await requirePasskeys();
    // The module loads while the person answers. A failure shows when it is needed.
    this.#connection.loadModule(undefined).catch(() => {});
    return this.#hold(new Held(await this.#announced("get", () => get(prompting))), prompting);
  }

  /** Returns nothing if the credential was renewed on another device, so that the passkey must be asked. */
  #tryRemembered<T>(keys: StoredCredential, signal: AbortSignal | undefined, use: Use<T>) {
    return this.#connection.inSession(signal, async (session) => {
      try {
        return { result: await use(session, keys) };
      } catch (error) {
        if (hasCode(error, ...FINISHED)) await session.store.change({ remove: [keys] });
        if (!hasCode(error, "revoked")) throw error;
      }
      const { handle = "" } = keys;
      await lookUp(session, handle).catch((error: unknown) => {
        if (hasCode(error, "revoked")) signalGone({ handle });
        throw error;
      });
      return undefined;
    });
  }

  /** Storage only spares a prompt, so its failure costs no more than one. */
  async #remembered(): Promise<StoredCredential[]> {
    const { store } = this.#connection;
    return this.#options.remember ? store.list().catch(() => []) : [];
  }

  /** Called only once the server has accepted the face, so that a stranger's try leaves nothing behind. */
  async #keep(keys: StoredCredential): Promise<void> {
    if (!this.#options.remember) return;
    const earlier = (await this.#remembered()).filter(({ id, user }) => user === keys.user && id !== keys.id);
    await this.#connection.store.change({ save: keys, remove: earlier }).catch(() => {});
  }
}

/** A picker lists it beside the site's own passkeys and earlier enrolments, and shows nothing but names. */
function defaultName(user: string): string {
  return `${user} (face sign-in, ${formatDate(Date.now(), "en")})`;
}

function isOther(account: Account | undefined, user: string | undefined): boolean {
  return account !== undefined && user !== undefined && account.user !== user;
}
