import { FaceveilError } from "../client/errors.js";
import type { Embedder, Face, Frame } from "./embedder.js";
import { highlight, normalise } from "./exposure.js";
import { type Hint, obstacle } from "./guidance.js";
import type { View } from "./liveness.js";
import type { FrameSource } from "./webcam.js";

/** No working sensor gives the very same pixels for so long. */
const FROZEN_MS = 4000;
/** A hint is the cause of a failure if it held for this share of the last frames. */
const RECENT_MS = 3000;
const CAUSE_SHARE = 1 / 3;

/** What one frame shows. */
export interface Sight {
  /** As the camera gave it. */
  readonly raw: Frame;
  /** The one face, if there is just one, with the exposure normalised. */
  readonly view: View | undefined;
  /** The `highlight` of the frame as the camera gave it. */
  readonly light: number;
  readonly hint: Hint | undefined;
  /** The `performance.now()` at which the frame came. */
  readonly at: number;
  /** The frame has the very pixels of the one before. */
  readonly repeated: boolean;
}

/** Finds the face in frame after frame, and remembers what was in the way. */
export class Eye {
  readonly #frames: FrameSource;
  readonly #embedder: Embedder;
  #face: Face | undefined;
  #checksum = NaN;
  #changedAt = 0;
  #recent: { at: number; hint: Hint | undefined }[] = [];

  constructor(frames: FrameSource, embedder: Embedder) {
    this.#frames = frames;
    this.#embedder = embedder;
  }

  async look(): Promise<Sight> {
    const raw = await this.#frames();
    const at = performance.now();
    const frame = normalise(raw, this.#face);
    const faces = await this.#embedder.detect(frame);
    const light = highlight(raw, faces[0]);
    const hint = obstacle(raw, faces, light);
    const face = (this.#face = faces.length === 1 ? faces[0] : undefined);
    this.#recent = [...this.#recent.filter((earlier) => at - earlier.at < RECENT_MS), { at, hint }];
    const repeated = !this.#hasChanged(raw);
    // A covered lens gives plain black.
    if (!repeated || hint === "too_dark") this.#changedAt = at;
    if (at - this.#changedAt > FROZEN_MS)
      throw new FaceveilError("camera_frozen", "the camera's picture does not change");
    return { raw, view: face && { frame, face }, light, hint, at, repeated };
  }

  /** What has mostly been in the way of late, if anything has. */
  cause(): Hint | undefined {
    const hints = this.#recent.flatMap(({ hint }) => hint ?? []);
    const count = (wanted: Hint) => hints.filter((hint) => hint === wanted).length;
    return hints.length >= CAUSE_SHARE * this.#recent.length ? hints.sort((a, b) => count(b) - count(a))[0] : undefined;
  }

  #hasChanged({ data }: Frame): boolean {
    const before = this.#checksum;
    let checksum = 0;
    // The stride passes through each channel in turn.
    for (let i = 0; i < data.length; i += 5) checksum = (Math.imul(checksum, 31) + data[i]!) | 0;
    return (this.#checksum = checksum) !== before;
  }
}
