import { wrap } from "comlink";
import { unlessAborted } from "../../client/abort.js";
import { requireWasmAllowed } from "../../client/csp.js";
import { scriptFailed } from "../download.js";
import type { Engine } from "./engine.js";
import "./errors.js";

/** The build gives it the name of the worker's script, which changes with the content. */
declare const WORKER_FILE: string;

const START_MS = 15_000;

interface Thread {
  engine: Engine;
  stop(): void;
}

/** A browser starts a worker only from the page's own origin, and only as JavaScript. Assets need be neither. */
export async function startEngine(assets: URL): Promise<Thread> {
  await requireWasmAllowed();
  return inWorker(new URL(WORKER_FILE, assets)).catch(async () => {
    const { createEngine } = await import("./engine.js").catch(scriptFailed);
    return { engine: createEngine(), stop() {} };
  });
}

async function inWorker(script: URL): Promise<Thread> {
  if (script.origin !== location.origin) throw new Error("the script is on another origin");
  const worker = new Worker(script, { type: "module", name: "faceveil" });
  const engine = wrap<Engine & { requireWasmAllowed(): Promise<void> }>(worker);
  const failed = new Promise((_, reject) => worker.addEventListener("error", reject));
  try {
    await unlessAborted(Promise.race([engine.requireWasmAllowed(), failed]), AbortSignal.timeout(START_MS));
  } catch (error) {
    worker.terminate();
    throw error;
  }
  return { engine: engine as Engine, stop: () => worker.terminate() };
}
