import { isCached } from "../camera/download.js";
import { defaultEmbedder, selfTest } from "../camera/index.js";
import { DETECTOR, NETWORK, RUNTIME } from "../camera/onnx/files.js";
import { requireWorker } from "../camera/onnx/thread.js";
import { assetsUrl } from "../client/http.js";
import { createClient } from "../client/index.js";
import { mayHoldKeys } from "../client/store.js";
import type { Settings } from "./perform.js";

/** Any size makes the browser compile the detector. */
const BLANK = { data: new Uint8ClampedArray(32 * 32 * 4), width: 32, height: 32 };

/**
 * Starting the model takes over a second even from the cache. So once `element` is shown, it starts for someone who has
 * a credential here, unless that would download it or hold up the page. A press should abort `signal`.
 */
export async function warmUp(element: Element, read: () => Settings, signal: AbortSignal): Promise<void> {
  try {
    await untilNear(element, signal);
    const { server, assets, keys, remember, embedder: own } = read();
    if (!server || own || !(await mayHoldKeys(keys))) return;
    const [client, embedder] = [createClient({ server, assets, keys, remember }), defaultEmbedder({ assets })];
    if (!(await client.credentials()).some(({ model }) => model === embedder.model)) return;
    const folder = assetsUrl(assets);
    for (const file of [NETWORK, RUNTIME, DETECTOR]) if (signal.aborted || !(await isCached(folder, file))) return;
    for (const step of [() => requireWorker(folder), () => embedder.detect(BLANK), () => selfTest(embedder)]) {
      if (!signal.aborted) await step();
    }
  } catch {
    // A press meets the same fault, and reports it.
  }
}

/** Until it is within a screen's length of the view. It never settles if `signal` aborts first. */
function untilNear(element: Element, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const onChange = (changes: IntersectionObserverEntry[]) => {
      if (!changes.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      resolve();
    };
    const observer = new IntersectionObserver(onChange, { rootMargin: "100%" });
    observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
  });
}
