const PREFIX = "faceveil:name:";

/** faceveil knows a user only by Better Auth's id, so the browser keeps a name to show beside each of its keys. */
export function rememberName({ id, name }: { id: string; name: string }): void {
  try {
    localStorage.setItem(PREFIX + id, name);
  } catch {
    // Blocked or full storage must not fail a sign-in.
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
