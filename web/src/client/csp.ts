import { FaceveilError } from "./errors.js";

/** Every module starts with these bytes, and by themselves they are an empty one. */
export const WASM_HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

export function isWasm(start: Uint8Array): boolean {
  return WASM_HEADER.every((byte, i) => start[i] === byte);
}

/** Only the page's policy can refuse an empty module. */
export async function requireWasmAllowed(): Promise<void> {
  await WebAssembly.compile(new Uint8Array(WASM_HEADER)).catch((cause: unknown) => {
    throw new FaceveilError("wasm_blocked", "the page's CSP needs 'wasm-unsafe-eval' in script-src", { cause });
  });
}
