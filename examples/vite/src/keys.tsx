import { type ReactNode, useState } from "react";

export type Keys = "device" | "passkey";

export interface KeysProps {
  keys: Keys;
  /** The checkbox that changes it. */
  choice: ReactNode;
}

/** Where the person keeps their face's key. A new browser starts with its own storage, and they can tick the box again. */
export function useKeys(): KeysProps {
  const [keys, setKeys] = useState<Keys>(() =>
    orNothing(() => localStorage.getItem("keys")) === "passkey" ? "passkey" : "device",
  );
  function choose(chosen: Keys) {
    setKeys(chosen);
    orNothing(() => localStorage.setItem("keys", chosen));
  }
  const choice = (
    <label className="choice">
      <input
        id="passkey"
        type="checkbox"
        checked={keys === "passkey"}
        onChange={({ target }) => choose(target.checked ? "passkey" : "device")}
      />
      Use my face with a passkey, which works on my other devices too
    </label>
  );
  return { keys, choice };
}

/** A browser may block storage. */
function orNothing<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
