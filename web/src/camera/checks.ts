// Puts the built-in challenge and an application's own check behind the one interface that a capture drives.
import { isMove } from "./challenge/moves.js";
import type { Tries } from "./challenge/tries.js";
import type { Embedder } from "./embedder.js";
import type { Sight } from "./eye.js";
import type { Hint } from "./guidance.js";
import { challengesFor } from "./lazy.js";
import type { Liveness, LivenessStep, Sample, View } from "./liveness.js";
import { showsSampled } from "./similarity.js";

/** The challenge allows for the noise of the samples. In less light there is more, which would look like depth. */
const MIN_SHARE_OF_LIGHT = 0.6;
/** Below this most people still pass, and the light is the likeliest cause for those who do not. */
const DIM_HIGHLIGHT = 55;

export interface CheckStep extends Partial<LivenessStep> {
  /** False if the frame does not show the person. */
  seen: boolean;
  /** What is in the way, beyond the sight's own hint. */
  hint?: Hint;
  /** Ends the check, and says why. */
  failure?: string;
  /** The check has cost a try, so it must not start over by itself. */
  counted?: boolean;
}

export interface Check {
  /** The cause to name if the check fails. */
  handicap?: Hint;
  step(sight: Sight): Promise<CheckStep>;
  end?(): Promise<void>;
}

/** `sampledLight` is the `light` of the last sample. */
export async function challengeCheck(
  tries: Tries,
  sampledLight: number,
  embedder: Embedder,
  samples: Sample[],
): Promise<Check> {
  const challenges = await challengesFor(embedder);
  const id = await challenges.begin(samples, embedder.sameFaceCosine);
  let counted = false;
  return {
    handicap: sampledLight < DIM_HIGHLIGHT ? "too_dark" : undefined,
    async step({ view, light, hint, at }) {
      const dark = hint === "too_dark" || (view && light < MIN_SHARE_OF_LIGHT * sampledLight);
      const usable = dark ? undefined : view;
      const step = await challenges.step(id, usable, at);
      if (!counted && isMove(step.prompt)) {
        await tries.begin();
        counted = true;
      }
      if (step.progress >= 1) await tries.pass();
      return { ...step, seen: usable !== undefined, hint: dark ? "too_dark" : undefined, counted };
    },
    end: () => challenges.end(id),
  };
}

/** It gets the frames as the camera gave them, and only those that show the person who was sampled. */
export function ownCheck(liveness: Liveness, frontal: View, embedder: Embedder, samples: Sample[]): Check {
  const check = liveness(frontal, embedder);
  return {
    async step({ raw, view }) {
      if (!view || !(await showsSampled(embedder, samples, view))) return { seen: false };
      const { prompt, progress } = await check({ frame: raw, face: view.face });
      return { prompt, progress, seen: true };
    },
  };
}
