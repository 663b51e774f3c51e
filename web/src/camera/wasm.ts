import { requireWasmAllowed } from "../client/csp.js";
import { FaceveilError } from "../client/errors.js";

/** Checks a runtime before it starts: neither one says why it failed, and TensorFlow.js would hang. */
export async function requireRunnable(wasm: BufferSource): Promise<void> {
  await requireWasmAllowed();
  if (!WebAssembly.validate(wasm)) {
    throw new FaceveilError("unsupported_browser", "this browser has no WebAssembly SIMD");
  }
}
