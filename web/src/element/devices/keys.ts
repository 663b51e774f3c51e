// This browser's side of the list. Blocked or busy storage must not keep anyone from seeing or removing a device.
import { within } from "../../client/abort.js";
import { createClient } from "../../client/client.js";
import { folderUrl } from "../../client/http.js";
import { signalGone } from "../../client/passkey/webauthn.js";
import { Store } from "../../client/store.js";

const STORAGE_MS = 3000;

/** Pending credentials count too: after a renewal whose answer was lost, the server lists that one. */
export async function heldIds(server: string): Promise<Set<string>> {
  const store = new Store(folderUrl("server", server).href);
  const stored = await within(STORAGE_MS, undefined, () => store.list()).catch(() => []);
  return new Set(stored.map(({ id }) => id));
}

/** Keys that stay open nothing, and the next sign-in deletes them. */
export async function forgetKeys(server: string, id: string): Promise<void> {
  await within(STORAGE_MS, undefined, () => createClient({ server }).forget(id)).catch(() => {});
}

/** Has the platform remove a passkey whose credential is gone, and deletes what this browser remembered of it. */
export async function forgetPasskey(server: string, handle: string): Promise<void> {
  signalGone({ handle });
  const store = new Store(folderUrl("server", server).href, "passkey");
  const forget = async () => store.change({ remove: (await store.list()).filter((keys) => keys.handle === handle) });
  await within(STORAGE_MS, undefined, forget).catch(() => {});
}
