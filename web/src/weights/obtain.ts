import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { SingleBar } from "cli-progress";
import envPaths from "env-paths";
import { FaceveilError } from "../client/errors.js";
import type { Published } from "./published.js";

const HUB = "https://huggingface.co";
const STALL_MS = 30_000;

/** Returns a file from the folder that FACEVEIL_MODELS names, or else from the cache or the hub. Its hash is always checked. */
export async function obtain(file: Published): Promise<Uint8Array> {
  const { FACEVEIL_MODELS: folder, HF_ENDPOINT: mirror } = process.env;
  const address = `${(mirror || HUB).replace(/\/+$/, "")}/${file.repository}/resolve/main/${file.name}`;
  try {
    return folder ? checked(file, await readFile(join(folder, file.name))) : await cached(file, address);
  } catch (cause) {
    // A mirror's address may hold a password, which the cause would repeat.
    const message = (
      folder
        ? `cannot use ${file.name} from FACEVEIL_MODELS (${folder}): ${reason(cause)}. Save ${address} there.`
        : `cannot download ${file.name} from ${address}: ${reason(cause)}. ` +
          "Try again, or save the file in a folder and set FACEVEIL_MODELS to that folder."
    ).replaceAll(/\/\/[^/\s]*@/g, "//");
    throw new FaceveilError("model_unavailable", message);
  }
}

async function cached(file: Published, address: string): Promise<Uint8Array> {
  const path = join(envPaths("faceveil", { suffix: "" }).cache, file.name);
  const kept = (getEnvironmentData(path) as Uint8Array | undefined) ?? (await readFile(path).catch(() => undefined));
  if (kept && sha256(kept) === file.sha256) return kept;
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) throw new Error("HF_HUB_OFFLINE is set");
  const content = checked(file, await download(file, address));
  await replace(path, content).catch((error: unknown) => {
    console.error(`faceveil: ${file.name} will be downloaded again next time: ${reason(error)}`);
    // Threads that start later get a copy.
    setEnvironmentData(path, content);
  });
  return content;
}

async function download(file: Published, address: string): Promise<Uint8Array> {
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(new Error(`nothing arrived for ${STALL_MS / 1000} s`)), STALL_MS);
  const format = `Downloading ${file.name} [{bar}] {percentage}%`;
  const bar = new SingleBar({ format, barsize: 20, noTTYOutput: true, notTTYSchedule: 5000 });
  try {
    const response = await fetch(address, { signal: stall.signal });
    if (!response.ok) throw new Error(`status ${response.status}`);
    bar.start(file.bytes, 0);
    const chunks = [];
    let received = 0;
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      timer.refresh();
      chunks.push(chunk);
      if ((received += chunk.length) > file.bytes) throw new Error(`it has more than ${file.bytes} bytes`);
      bar.update(received);
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
    stall.abort();
    bar.stop();
  }
}

function checked(file: Published, content: Uint8Array): Uint8Array {
  if (content.length !== file.bytes) throw new Error(`it has ${content.length} bytes in place of ${file.bytes}`);
  if (sha256(content) !== file.sha256) throw new Error(`its SHA-256 is not ${file.sha256}`);
  return content;
}

function sha256(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Another process that reads the path sees the whole file or none. */
export async function replace(path: string, content: Uint8Array): Promise<void> {
  const partial = `${path}.${randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(partial, content);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** fetch says only "fetch failed", and keeps why in the cause. */
function reason(error: unknown): string {
  const { message, code, cause } = error as NodeJS.ErrnoException;
  return cause ? reason(cause) : message || String(code);
}
