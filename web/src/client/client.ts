import { chooseCredential, onePerUser } from "./choose.js";
import { Connection } from "./connection.js";
import { deviceKeeper } from "./device.js";
import { copySamples, wipe } from "./embedding.js";
import { FaceveilError, optionalText, requireText } from "./errors.js";
import { withRetries } from "./http.js";
import type { OfferedProfile } from "./messages.js";
import { PasskeyKeeper } from "./passkey/keeper.js";
import { generateSigningKey } from "./signing.js";
import type { Account } from "./store.js";
import type { Client, ClientOptions, Credential, Embedding } from "./types.js";

/** Returns the device's side of faceveil. Nothing is fetched or opened before the first call. */
export function createClient(options: ClientOptions): Client {
  const connection = new Connection(options);
  const keeper = options?.keys === "passkey" ? new PasskeyKeeper(connection, options) : deviceKeeper(connection);

  return {
    async credential(query = {}) {
      return describe(chooseCredential(await keeper.list(), query));
    },

    async preload({ signal } = {}) {
      connection.check();
      await Promise.all([connection.loadModule(signal), generateSigningKey()]);
    },

    async checkStorage() {
      connection.check();
      await keeper.checkStorage();
    },

    async createPasskey(enrolment) {
      requireText("grant", enrolment.grant);
      await keeper.createPasskey(enrolment);
    },

    async enroll(enrolment) {
      requireText("grant", enrolment.grant);
      optionalText("label", enrolment.label);
      const samples = copySamples(enrolment.embeddings);
      return describe(await keeper.enroll(samples, enrolment).finally(() => wipe(samples)));
    },

    async signIn(attempt) {
      optionalText("nonce", attempt.nonce);
      if (attempt.renew && typeof attempt.renew !== "function") {
        throw new FaceveilError("invalid_argument", "renew must be false or a function");
      }
      const samples = copySamples(attempt.embeddings ?? [attempt.embedding as Embedding]);
      const result = await keeper.signIn(samples, attempt).finally(() => wipe(samples));
      return { ...result, credential: describe(result.credential) };
    },

    async settle(lookup = {}) {
      return describe(await keeper.settle(lookup));
    },

    async check(lookup = {}) {
      return describe(await keeper.check(lookup));
    },

    lock: () => keeper.lock(),

    async models({ signal } = {}) {
      const { api } = connection;
      const list = () => api.get<{ profiles: OfferedProfile[] }>("v1/profiles", "profiles", signal);
      const { profiles } = await withRetries(list, signal);
      return [...new Set(profiles.map(({ model }) => model))];
    },

    async credentials() {
      return onePerUser(await keeper.list()).map(describe);
    },

    async forget(id) {
      requireText("id", id);
      keeper.lock();
      const { store } = connection;
      const found = (await store.list()).find((stored) => stored.id === id);
      if (!found) return;
      await store.exclusively(found.user, undefined, async (own) => {
        // An enrolment that held the lock may have replaced it.
        if (own.some((stored) => stored.id === id)) await store.change({ remove: own });
      });
    },
  };
}

function describe({ id, user, label, model, profile, createdAt }: Account): Credential {
  return { id, user, label, model, profile, createdAt: new Date(createdAt) };
}
