// One thread of the pool.
import { parentPort, workerData } from "node:worker_threads";
import { photoFault } from "./embed-stream.js";
import { photoEmbedder, type PhotoOptions } from "./photo.js";

const { embed } = await photoEmbedder(workerData as PhotoOptions);
parentPort!.on("message", async (path: string) => {
  parentPort!.postMessage(await embed(path).catch((error: unknown) => photoFault(error).message));
});
