// Puts the built-in challenge and an application's own check behind the one interface that a capture drives.
import { isMove } from "./challenge/moves.js";
import type { Tries } from "./challenge/tries.js";
import type { Embedder } from "./embedder.js";
import type { Sight } from "./eye.js";
import { challengesFor } from "./lazy.js";
import type { Liveness, LivenessStep, Sample, View } from "./liveness.js";
import { isSamePerson } from "./similarity.js";

export interface Check {
  /** `seen` is false if the frame does not show the person. `failure` ends the check, and says why. */
  step(sight: Sight): Promise<Partial<LivenessStep> & { seen: boolean; failure?: string }>;
  end?(): Promise<void>;
}

export async function challengeCheck(embedder: Embedder, samples: Sample[], tries: Tries): Promise<Check> {
  const challenges = await challengesFor(embedder);
  const id = await challenges.begin(samples, embedder.sameFaceCosine);
  let counted = false;
  return {
    async step({ view, hint, at }) {
      const usable = hint === "too_dark" ? undefined : view;
      const step = await challenges.step(id, usable, at);
      if (!counted && isMove(step.prompt)) {
        await tries.begin();
        counted = true;
      }
      if (step.progress >= 1) await tries.pass();
      return { ...step, seen: usable !== undefined };
    },
    end: () => challenges.end(id),
  };
}

/** It gets the frames as the camera gave them, and only those that show the person who was sampled. */
export function ownCheck(liveness: Liveness, frontal: View, embedder: Embedder, samples: Sample[]): Check {
  const check = liveness(frontal, embedder);
  return {
    async step({ raw, view }) {
      const embedding = view && (await embedder.embed(view.frame, view.face));
      if (!embedding || !samples.every((sample) => isSamePerson(embedder, sample.embedding, embedding)))
        return { seen: false };
      const { prompt, progress } = await check({ frame: raw, face: view.face });
      return { prompt, progress, seen: true };
    },
  };
}
