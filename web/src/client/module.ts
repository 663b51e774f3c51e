import { buildId } from "#loader/faceveil";
import { unlessAborted } from "./abort.js";
import { isWasm, requireWasmAllowed } from "./csp.js";
import { FaceveilError } from "./errors.js";
import { assetsUrl, download } from "./http.js";

const DOWNLOAD_TIMEOUT_MS = 60_000;
const HINT = "run `npx --no -- faceveil-assets DIR` and serve DIR at the URL in `assets`";

const modules = new Map<string, Promise<WebAssembly.Module>>();

let bundled: (() => Promise<WebAssembly.Module>) | undefined;

/** For the entry points of Node and Workers, which bring the module with them and so need no `assets`. */
export function useBundledModule(load: () => Promise<WebAssembly.Module>): void {
  bundled = load;
}

/** Compiles the wasm module once for each URL. After a failure, the next call tries again. */
export function loadModule(assets?: string | URL, signal?: AbortSignal): Promise<WebAssembly.Module> {
  if (bundled) return unlessAborted(bundled(), signal);
  const url = new URL(`faceveil.wasm?v=${buildId}`, assetsUrl(assets));
  let module = modules.get(url.href);
  if (!module) {
    // The cache may hold a wrong file from a half-finished deployment, and would keep it for good.
    module = fetchModule(url, "default").catch((error: unknown) => {
      if (error instanceof FaceveilError && ["asset_not_found", "version_mismatch"].includes(error.code)) {
        return fetchModule(url, "reload");
      }
      throw error;
    });
    modules.set(url.href, module);
    module.catch(() => modules.delete(url.href));
  }
  return unlessAborted(module, signal);
}

async function fetchModule(url: URL, cache: RequestCache): Promise<WebAssembly.Module> {
  await requireWasmAllowed();
  // Compiling from bytes works whatever MIME type the host gives the file.
  const { response, body } = await download(url, { cache }, DOWNLOAD_TIMEOUT_MS);
  if (!response.ok || !isWasm(new Uint8Array(body))) {
    throw new FaceveilError("asset_not_found", `${url.href} (status ${response.status}) is not a wasm module: ${HINT}`);
  }
  const module = await WebAssembly.compile(body).catch((cause: unknown) => {
    const message = `cannot compile ${url.href}: the browser lacks wasm SIMD, or the file is damaged`;
    throw new FaceveilError("unsupported_browser", message, { cause });
  });
  const [stamp] = WebAssembly.Module.customSections(module, "faceveil.build");
  if (new TextDecoder().decode(stamp) !== buildId) {
    throw new FaceveilError("version_mismatch", `${url.href} is from another version of faceveil: ${HINT}`);
  }
  return module;
}
