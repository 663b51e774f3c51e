import { FaceveilError } from "../client/errors.js";
import type { Embedder, Face } from "./embedder.js";
import { guide, type Hint } from "./guidance.js";
import { headTurn } from "./headturn.js";
import type { Liveness, View } from "./liveness.js";
import { cosine } from "./similarity.js";
import type { FrameSource } from "./webcam.js";

export interface CaptureStatus {
  /** A hint, or the liveness check's prompt. */
  readonly state: Hint | (string & {});
  /** From 0 to 1, over the whole capture. It falls when the capture starts over. */
  readonly progress: number;
}

export interface CaptureOptions {
  frames: FrameSource;
  /** One that has loaded, and has passed `selfTest`. */
  embedder: Embedder;
  /** How many frontal frames to embed. */
  samples: number;
  /** The default is `headTurn`. Only `false` turns the check off. */
  liveness?: Liveness | false;
  /** The default is 30,000. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Called for each frame. */
  onStatus?: (status: CaptureStatus) => void;
}

/** Samples taken closer together would share their noise, and averaging them would gain nothing. */
const SAMPLE_INTERVAL_MS = 120;
/** A head in profile drops out of sight for a moment. It is lost once both limits are passed. */
const LOST_MS = 2000;
const LOST_FRAMES = 3;
const SAMPLING_SHARE = 1 / 3;

/** A frontal view, and its embedding. */
export interface Sample extends View {
  readonly embedding: Float32Array;
}

/** Returns embeddings of one person who has passed the liveness check, for the SDK to average. */
export async function capture(options: CaptureOptions): Promise<Float32Array[]> {
  return embeddingsOf(await captureSamples(options));
}

export function embeddingsOf(samples: Sample[]): Float32Array[] {
  return samples.map(({ embedding }) => embedding);
}

export function captureSamples(options: CaptureOptions): Promise<Sample[]> {
  return new Capture(options).run();
}

class Capture {
  readonly #options: CaptureOptions;
  readonly #deadline: number;
  #prompted = false;

  constructor(options: CaptureOptions) {
    this.#options = options;
    this.#deadline = performance.now() + (options.timeoutMs ?? 30_000);
  }

  async run(): Promise<Sample[]> {
    const liveness = this.#options.liveness ?? headTurn;
    for (;;) {
      const samples = await this.#sample();
      if (liveness === false || (await this.#challenge(liveness, samples))) return samples;
    }
  }

  async #sample(): Promise<Sample[]> {
    const { samples, onStatus } = this.#options;
    let taken: Sample[] = [];
    let previous: Face | undefined;
    let due = 0;
    for (;;) {
      const { frame, faces } = await this.#look();
      const hint = guide(frame, faces, previous);
      previous = faces[0];
      if (hint === "several_faces") taken = [];
      if (!hint && performance.now() >= due) {
        due = performance.now() + SAMPLE_INTERVAL_MS;
        const view = { frame, face: faces[0]! };
        const embedding = await this.#embed(view);
        taken = [...taken.filter((earlier) => this.#agree(earlier, embedding)), { ...view, embedding }];
        if (taken.length >= samples) return taken;
      }
      onStatus?.({ state: hint ?? "hold_still", progress: (SAMPLING_SHARE * taken.length) / samples });
    }
  }

  /** False if the face was lost or another one appeared, so that the capture must start over. */
  async #challenge(liveness: Liveness, samples: Sample[]): Promise<boolean> {
    const { frame, face } = samples.at(-1)!;
    const check = liveness({ frame, face }, this.#options.embedder);
    this.#prompted = true;
    let seenAt = performance.now();
    let missed = 0;
    for (;;) {
      const { frame, faces } = await this.#look();
      if (faces.length > 1) return false;
      const view = faces[0] && { frame, face: faces[0] };
      // Without this, a photo could supply the embeddings and someone else the turn.
      const embedding = view && (await this.#embed(view));
      if (!view || !embedding || !samples.every((sample) => this.#agree(sample, embedding))) {
        if (++missed >= LOST_FRAMES && performance.now() - seenAt > LOST_MS) return false;
        continue;
      }
      [seenAt, missed] = [performance.now(), 0];
      const { prompt, progress } = await check(view);
      if (progress >= 1) return true;
      this.#options.onStatus?.({ state: prompt, progress: SAMPLING_SHARE + (1 - SAMPLING_SHARE) * progress });
    }
  }

  async #look() {
    const { frames, embedder, signal } = this.#options;
    signal?.throwIfAborted();
    if (performance.now() > this.#deadline) {
      throw this.#prompted
        ? new FaceveilError("liveness_failed", "the liveness check was not passed in time")
        : new FaceveilError("timeout", "no usable view of a face in time");
    }
    const frame = await frames();
    return { frame, faces: await embedder.detect(frame) };
  }

  /** Copied, in case the embedder reuses its output buffer. */
  async #embed({ frame, face }: View): Promise<Float32Array> {
    return (await this.#options.embedder.embed(frame, face)).slice();
  }

  #agree(sample: Sample, embedding: Float32Array): boolean {
    return cosine(sample.embedding, embedding) >= this.#options.embedder.sameFaceCosine;
  }
}
