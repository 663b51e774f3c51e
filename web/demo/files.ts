import { buildId, createGo } from "#loader/reader";
import { FaceveilError } from "../src/client/errors.js";
import { download } from "../src/client/http.js";

type Read = (content: Uint8Array, dim: number) => number[][] | string;

const MAX_FILE_BYTES = 100e6;
const DOWNLOAD_MS = 30_000;

let read: Read | undefined;

async function startReader(): Promise<Read> {
  const scope: Record<string, unknown> = {
    crypto,
    performance,
    TextEncoder,
    TextDecoder,
    Object,
    Array,
    Uint8Array,
    Date,
  };
  const go = createGo(scope);
  const { response, body } = await download(new URL(`/demo/reader.wasm?v=${buildId}`, location.href), {}, DOWNLOAD_MS);
  if (!response.ok) throw new FaceveilError("unavailable", `the file reader gave status ${response.status}`);
  const { instance } = await WebAssembly.instantiate(body, go.importObject);
  void go.run(instance);
  return scope.readEmbeddings as Read;
}

/** Returns the rows of all the files, read as the command line reads them for a policy of this length. */
export async function readEmbeddings(files: File[], dim: number): Promise<number[][]> {
  if (files.length === 0) throw new Error("Choose a file of embeddings first.");
  read ??= await startReader();
  let all: number[][] = [];
  for (const file of files) {
    if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over ${MAX_FILE_BYTES / 1e6} MB.`);
    const rows = read(new Uint8Array(await file.arrayBuffer()), dim);
    if (typeof rows === "string") throw new Error(`${file.name}: ${rows}`);
    all = all.concat(rows);
  }
  return all;
}
