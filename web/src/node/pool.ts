import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { PhotoOptions } from "./photo.js";

/** An embedding, or why the photo gave none. */
export type Outcome = Float32Array | string;

/** Each holds its own copy of the model, in about 300 MB. */
const MAX_THREADS = 8;
/** With fewer, a thread would spend longer starting than working. */
const MIN_PHOTOS_A_THREAD = 16;

/** Embeds photos on several cores. `onDone` hears of each as it is finished, and the result is by path. */
export async function embedAll(
  paths: string[],
  options: PhotoOptions,
  onDone: () => void,
): Promise<Map<string, Outcome>> {
  const count = Math.min(MAX_THREADS, availableParallelism(), Math.ceil(paths.length / MIN_PHOTOS_A_THREAD));
  const script = new URL("../node/thread.js", import.meta.url);
  const threads = Array.from({ length: count }, () => new Worker(script, { workerData: options }));
  const [queue, outcomes] = [paths.values(), new Map<string, Outcome>()];
  const drain = async (thread: Worker): Promise<void> => {
    for (const path of queue) {
      thread.postMessage(path);
      const [outcome] = (await once(thread, "message")) as [Outcome];
      outcomes.set(path, outcome);
      onDone();
    }
  };
  try {
    await Promise.all(threads.map(drain));
    return outcomes;
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}
