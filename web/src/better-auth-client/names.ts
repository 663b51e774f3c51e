import { folderUrl } from "../client/http.js";
import { Store } from "../client/store.js";

const PREFIX = "faceveil:name:";

/** faceveil knows a user only by Better Auth's id, so the browser keeps a name to show beside each of its keys. */
export function rememberName({ id, name }: { id: string; name: string }): void {
  try {
    localStorage.setItem(PREFIX + id, name);
  } catch {
    // Blocked or full storage must not fail a sign-in.
  }
}

/** A passkey signs in on a borrowed computer too, where it leaves no keys and so must leave no name. */
export async function rememberNameBesideKeys(server: string, user: { id: string; name: string }): Promise<void> {
  for (const kind of ["device", "passkey"] as const) {
    const keys = await new Store(folderUrl("server", server).href, kind).ofUser(user.id);
    if (keys.length > 0) return rememberName(user);
  }
}

export function nameOf(id: string): string {
  try {
    return localStorage.getItem(PREFIX + id) ?? unnamed(id);
  } catch {
    return unnamed(id);
  }
}

const unnamed = (id: string) => `…${id.slice(-4)}`;
