import { requireWasmAllowed } from "../client/csp.js";
import { FaceveilError } from "../client/errors.js";

/** Neither runtime says why it cannot start, and TensorFlow.js would hang. */
export async function requireRunnable(wasm: BufferSource): Promise<void> {
  await requireWasmAllowed();
  if (!WebAssembly.validate(wasm)) {
    throw new FaceveilError("unsupported_browser", "this browser has no WebAssembly SIMD");
  }
}
