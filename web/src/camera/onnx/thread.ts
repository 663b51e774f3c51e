import { wrap } from "comlink";
import { unlessAborted } from "../../client/abort.js";
import { requireWasmAllowed } from "../../client/csp.js";
import { FaceveilError } from "../../client/errors.js";
import { scriptFailed } from "../download.js";
import type { Engine } from "./engine.js";
import "./errors.js";
import { handOver } from "./handover.js";

/** The build gives it the name of the worker's script, which changes with the content. */
declare const WORKER_FILE: string;

const ANSWER_MS = 20_000;
/** It takes seconds. But WebKit pauses the worker as it compiles, and a busy machine draws each pause out. */
const OPENING_MS = 100_000;
const METHODS: (keyof Engine)[] = ["unpack", "openDetector", "openNetwork", "detect", "embed", "begin", "step", "end"];

interface Thread {
  engine: Engine;
  stop(): void;
}

/** A browser starts a worker only from the page's own origin, and only as JavaScript. Assets need be neither. */
export async function startEngine(assets: URL, onLost: () => void): Promise<Thread> {
  await requireWasmAllowed();
  return inWorker(new URL(WORKER_FILE, assets), onLost).catch(async () => {
    const { createEngine } = await import("./engine.js").catch(scriptFailed);
    return { engine: createEngine(), stop() {} };
  });
}

/** Rejects where `startEngine` would fall back on the page's thread. */
export async function requireWorker(assets: URL): Promise<void> {
  (await inWorker(new URL(WORKER_FILE, assets), () => {})).stop();
}

async function inWorker(script: URL, onLost: () => void): Promise<Thread> {
  if (script.origin !== location.origin) throw new Error("the script is on another origin");
  const worker = new Worker(script, { type: "module", name: "faceveil" });
  const remote = wrap<Record<string, (...args: unknown[]) => unknown>>(worker);
  const lost = new AbortController();
  const stop = () => {
    worker.terminate();
    lost.abort();
  };
  worker.addEventListener("error", stop);
  // A browser that is short of memory may end a worker without a word. A call may also wait behind a slow opening.
  const unanswered = new Set<{ limitMs: number }>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const watch = () => {
    clearTimeout(timer);
    if (unanswered.size > 0) timer = setTimeout(stop, Math.max(...[...unanswered].map(({ limitMs }) => limitMs)));
  };
  const call =
    (name: string) =>
    (...args: unknown[]) => {
      const asked = { limitMs: name.startsWith("open") ? OPENING_MS : ANSWER_MS };
      unanswered.add(asked);
      watch();
      return unlessAborted(remote[name]!(...args.map(handOver)), lost.signal)
        .catch((error: unknown) => {
          throw lost.signal.aborted ? new FaceveilError("failed", "the face model's worker has stopped") : error;
        })
        .finally(() => {
          unanswered.delete(asked);
          watch();
        });
    };
  await call("requireWasmAllowed")().catch((error: unknown) => {
    stop();
    throw error;
  });
  lost.signal.addEventListener("abort", onLost);
  return { engine: Object.fromEntries(METHODS.map((name) => [name, call(name)])) as unknown as Engine, stop };
}
