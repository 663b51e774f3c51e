import { chooseCredential, chooseCredentials } from "./choose.js";
import type { Connection } from "./connection.js";
import { enroll } from "./enroll.js";
import { FaceveilError } from "./errors.js";
import type { Keeper } from "./keeper.js";
import { settle } from "./pending.js";
import { conclude, replaceStored } from "./renew.js";
import { check, signIn } from "./sign-in.js";
import { generateSigningKey } from "./signing.js";

/** Keys that are drawn at random, and stay in this browser's storage. */
export function deviceKeeper(connection: Connection): Keeper {
  const list = () => connection.store.list();
  return {
    list,

    async checkStorage() {
      await connection.store.check((await generateSigningKey()).privateKey);
    },

    createPasskey() {
      throw new FaceveilError("invalid_argument", 'createPasskey needs a client with keys: "passkey"');
    },

    async enroll(samples, options) {
      return connection.inSession(options.signal, (session) => enroll({ ...session, samples }, options));
    },

    async signIn(samples, options) {
      const { user } = chooseCredential(await list(), options);
      return connection.inSession(options.signal, async (session) => {
        const ceremony = { ...session, samples };
        const { stored, ...reply } = await signIn(ceremony, user, options);
        return conclude(ceremony, stored, reply, options.renew, replaceStored);
      });
    },

    async settle({ user, signal }) {
      const held = chooseCredentials(await list(), { user });
      if (!held.some((stored) => stored.pendingGrant)) return held[0];
      return connection.inSession(signal, (session) =>
        session.store.exclusively(held[0].user, signal, (own) => settle(session, own)),
      );
    },

    async check({ user, signal }) {
      const held = chooseCredential(await list(), { user });
      return connection.inSession(signal, (session) => check(session, held.user));
    },

    lock() {
      // Nothing stays in memory between calls.
    },
  };
}
