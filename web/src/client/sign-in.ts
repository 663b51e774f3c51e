import { attempt } from "./attempt.js";
import type { Ceremony } from "./ceremony.js";
import { chooseCredentials } from "./choose.js";
import { hasCode } from "./errors.js";
import type { SignInReply } from "./messages.js";
import { settle } from "./pending.js";
import { withTemplate } from "./request.js";
import type { StoredCredential } from "./store.js";
import type { SignInOptions } from "./types.js";

type SignedIn = SignInReply & { stored: StoredCredential };

/** Signs in with the user's live credential. The face is compared at most once. */
export function signIn(ceremony: Ceremony, user: string, { model, nonce }: SignInOptions): Promise<SignedIn> {
  const { store, wasm, samples, signal } = ceremony;

  async function signInWith(live: StoredCredential): Promise<SignedIn> {
    const [stored] = chooseCredentials([live], { model });
    try {
      const reply = await withTemplate(wasm, stored, samples, (plain) => attempt(ceremony, stored, plain, nonce));
      return { ...reply, stored };
    } catch (error) {
      if (!hasCode(error, "revoked")) throw error;
      // A revoked key never works again. Without it, the next visit gets not_enrolled before the camera opens.
      await store.change({ remove: [stored] });
      // What revoked it may be the late request of a pending one.
      const successor = await settle(ceremony, await store.ofUser(user)).catch((cause: unknown) => {
        throw hasCode(cause, "not_enrolled") ? error : cause;
      });
      return signInWith(successor);
    }
  }

  return store.exclusively(user, signal, async (own) => signInWith(await settle(ceremony, own)));
}
