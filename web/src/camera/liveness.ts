import type { Embedder, Face, Frame } from "./embedder.js";

/** A face and the frame that it is in. */
export interface View {
  readonly frame: Frame;
  readonly face: Face;
}

/** A frontal view, and its embedding. */
export interface Sample extends View {
  readonly embedding: Float32Array;
  /** One frame earlier. The face was at rest, so the two differ by the camera's noise. */
  readonly before: View;
}

export interface LivenessStep {
  /** What to ask of the person: a key of the element's `strings`, or else the text itself. */
  readonly prompt: string;
  /** From 0 to 1. The check has passed at 1. */
  readonly progress: number;
}

/**
 * Starts a check, given the frontal view that was embedded last. The function that it returns gets each later view,
 * but only if that holds one face, and the one that was embedded. When the face is lost, a new check starts.
 */
export type Liveness = (frontal: View, embedder: Embedder) => (view: View) => LivenessStep | Promise<LivenessStep>;
