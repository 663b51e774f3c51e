import { isWasm, WASM_HEADER } from "../client/csp.js";
import { FaceveilError, hasCode } from "../client/errors.js";

const STALL_MS = 30_000;

/** A file of `faceveil-assets`. It is in gzip, so that its size on the wire does not depend on how the host is set up. */
export interface Asset {
  /** It changes with the content, so browsers may cache the file for good. */
  name: string;
  /** Near enough for a progress bar. A response may not state the size. */
  bytes: number;
  /** For a wasm module, which arrives unpacked from a host that serves the Brotli copy. */
  unpackedBytes?: number;
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Download extends Partial<Omit<Asset, "name">> {
  url: URL;
  cache?: RequestCache;
  /** It throws or gives nothing if the body is not what was wanted: many hosts answer any path with the home page. */
  open(body: Blob): Promise<Bytes | undefined>;
  /** What the site's owner should do about a file that is missing. */
  remedy: string;
}

export function assetDownload(folder: URL, { name, ...sizes }: Asset, open = unpack): Download {
  const remedy = "run faceveil-assets, and check the assets setting";
  // A cached copy is never out of date, whatever the host's headers say.
  return { url: new URL(name, folder), cache: "force-cache", ...sizes, open, remedy };
}

/** It asks no server. A browser will not say this of another origin's file. */
export async function isCached(folder: URL, { name }: Asset): Promise<boolean> {
  const response = await fetch(new URL(name, folder), { cache: "only-if-cached", mode: "same-origin" }).catch(() => {});
  await response?.body?.cancel();
  return response?.ok ?? false;
}

export async function unpack(body: Blob): Promise<Bytes | undefined> {
  const start = new Uint8Array(await body.slice(0, WASM_HEADER.length).arrayBuffer());
  return isWasm(start) ? new Uint8Array(await body.arrayBuffer()) : gunzip(body).catch(() => undefined);
}

export async function gunzip(packed: Blob): Promise<Bytes> {
  return new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** Fetches files, and reports their progress as one. */
export class Downloads {
  readonly #onProgress: (fraction: number) => void;
  readonly #meters: { received: number; total: number }[] = [];

  constructor(onProgress: (fraction: number) => void) {
    this.#onProgress = onProgress;
  }

  /** It starts only `after` the files that are needed sooner, so that those have the line to themselves. */
  async get(download: Download, after?: Promise<unknown>): Promise<Bytes> {
    const meter = { received: 0, total: download.bytes ?? Infinity };
    this.#meters.push(meter);
    const report = (received: number, stated: number) => {
      Object.assign(meter, { received, total: Math.max(received, download.bytes ?? stated) });
      const sum = (field: keyof typeof meter) => this.#meters.reduce((all, each) => all + each[field], 0);
      this.#onProgress(sum("received") / sum("total"));
    };
    await after;
    // The cache may have kept a wrong answer from before the assets were deployed.
    return fetchFile(download, download.cache ?? "default", report).catch((error: unknown) =>
      hasCode(error, "asset_not_found") ? fetchFile(download, "reload", report) : Promise.reject(error),
    );
  }
}

async function fetchFile(
  { url, open, remedy, bytes, unpackedBytes }: Download,
  cache: RequestCache,
  report: (received: number, stated: number) => void,
): Promise<Bytes> {
  const stall = new AbortController();
  let timer = setTimeout(() => stall.abort(), STALL_MS);
  const missing = (reason: string) => new FaceveilError("asset_not_found", `${url} ${reason}; ${remedy}`);
  try {
    const response = await fetch(url, { cache, signal: stall.signal });
    if (!response.ok) throw missing(`gave status ${response.status}`);
    let [received, scale] = [0, 1];
    const meter = new TransformStream<Bytes, Bytes>({
      transform(chunk, stream) {
        clearTimeout(timer);
        timer = setTimeout(() => stall.abort(), STALL_MS);
        if (!received && bytes && unpackedBytes && isWasm(chunk)) scale = bytes / unpackedBytes;
        report((received += scale * chunk.length), Number(response.headers.get("Content-Length")));
        stream.enqueue(chunk);
      },
    });
    const body = await new Response(response.body!.pipeThrough(meter)).blob();
    const content = await open(body).catch((error: unknown) => {
      if (error instanceof FaceveilError) throw error;
    });
    if (!content) throw missing("is not the face model");
    return content;
  } catch (cause) {
    if (cause instanceof FaceveilError) throw cause;
    throw new FaceveilError(stall.signal.aborted ? "timeout" : "offline", `could not fetch ${url}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** Gives a failed `import()` its code. */
export function scriptFailed(cause: unknown): never {
  const code = navigator.onLine ? "asset_not_found" : "offline";
  throw new FaceveilError(code, "the face model's script did not load", { cause });
}
