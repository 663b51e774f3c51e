import { FaceveilError, hasCode } from "../client/errors.js";

const STALL_MS = 30_000;

/** A file of `faceveil-assets`. It is in gzip, so that its size on the wire does not depend on how the host is set up. */
export interface Asset {
  /** It changes with the content, so browsers may cache the file for good. */
  name: string;
  /** Near enough for a progress bar. A response may not state the size. */
  bytes: number;
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Download {
  url: URL;
  /** If absent, the response's own word is taken. */
  bytes?: number;
  /** It throws if the body is not what was wanted: many hosts answer a path that they do not know with the home page. */
  open(body: Blob): Promise<Bytes>;
  /** What the site's owner should do about a file that is missing. */
  remedy: string;
}

export function assetDownload(folder: URL, { name, bytes }: Asset): Download {
  return {
    url: new URL(name, folder),
    bytes,
    open: gunzip,
    remedy: "run faceveil-assets, and check the assets setting",
  };
}

export async function gunzip(packed: Blob): Promise<Bytes> {
  return new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** Fetches files side by side, and reports their progress as one. */
export class Downloads {
  readonly #onProgress: (fraction: number) => void;
  readonly #meters: { received: number; total: number }[] = [];

  constructor(onProgress: (fraction: number) => void) {
    this.#onProgress = onProgress;
  }

  get(download: Download): Promise<Bytes> {
    const meter = { received: 0, total: download.bytes ?? Infinity };
    this.#meters.push(meter);
    const report = (received: number, stated: number) => {
      Object.assign(meter, { received, total: Math.max(received, download.bytes ?? stated) });
      const sum = (field: keyof typeof meter) => this.#meters.reduce((all, each) => all + each[field], 0);
      this.#onProgress(sum("received") / sum("total"));
    };
    // The cache may have kept a wrong answer from before the assets were deployed.
    return fetchFile(download, "default", report).catch((error: unknown) =>
      hasCode(error, "asset_not_found") ? fetchFile(download, "reload", report) : Promise.reject(error),
    );
  }
}

async function fetchFile(
  { url, open, remedy }: Download,
  cache: RequestCache,
  report: (received: number, stated: number) => void,
): Promise<Bytes> {
  const stall = new AbortController();
  let timer = setTimeout(() => stall.abort(), STALL_MS);
  const missing = (reason: string) => new FaceveilError("asset_not_found", `${url} ${reason}; ${remedy}`);
  try {
    const response = await fetch(url, { cache, signal: stall.signal });
    if (!response.ok) throw missing(`gave status ${response.status}`);
    let received = 0;
    const meter = new TransformStream<Bytes, Bytes>({
      transform(chunk, stream) {
        clearTimeout(timer);
        timer = setTimeout(() => stall.abort(), STALL_MS);
        report((received += chunk.length), Number(response.headers.get("Content-Length")));
        stream.enqueue(chunk);
      },
    });
    const body = await new Response(response.body!.pipeThrough(meter)).blob();
    return await open(body).catch((error: unknown) => {
      throw error instanceof FaceveilError ? error : missing("is not the face model");
    });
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
