import type { Embedder } from "./embedder.js";
import { Eye } from "./eye.js";
import { type Hint, posture } from "./guidance.js";
import { detectorReady } from "./lazy.js";
import type { FrameSource } from "./webcam.js";

/**
 * Helps the person into place while a built-in model's larger half still loads, and ends when `signal` aborts.
 * `onHint` gets nothing for a frame that is fine. It keeps no frame and never rejects: the capture meets the same faults.
 */
export async function guide(
  frames: FrameSource,
  embedder: Embedder,
  signal: AbortSignal,
  onHint: (hint: Hint | undefined) => void,
): Promise<void> {
  // After a failed load, asking would start another.
  const detector = !signal.aborted && detectorReady(embedder);
  if (!detector) return;
  const eye = new Eye(frames, embedder);
  try {
    await detector;
    while (!signal.aborted) {
      const { hint, view } = await eye.look();
      // Nobody need hold still yet.
      if (!signal.aborted) onHint(hint ?? posture(view!.face, view!.face));
    }
  } catch {
    if (!signal.aborted) onHint(undefined);
  }
}
