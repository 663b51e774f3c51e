import { wipe } from "../../client/embedding.js";
import type { Embedder } from "../embedder.js";
import type { Sample, View } from "../liveness.js";
import { Challenge, type Step } from "./challenge.js";

/** The challenges under way, by number, so that they can run on another thread than their captures. */
export interface Challenges {
  begin(samples: Sample[], sameFaceCosine: number): Promise<number>;
  step(id: number, view: View | undefined, at: number): Promise<Step>;
  end(id: number): Promise<void>;
}

export function challenges(networks: Pick<Embedder, "detect" | "embed">): Challenges {
  const running = new Map<number, { challenge: Challenge; samples: Sample[] }>();
  let count = 0;
  return {
    async begin(given, sameFaceCosine) {
      // On either thread these are then copies, which `end` may wipe.
      const samples = given.map((sample) => ({ ...sample, embedding: sample.embedding.slice() }));
      const model = { sameFaceCosine, detect: networks.detect.bind(networks), embed: networks.embed.bind(networks) };
      running.set(++count, { challenge: new Challenge(model, samples), samples });
      return count;
    },
    step: (id, view, at) => running.get(id)!.challenge.step(view, at),
    async end(id) {
      wipe(running.get(id)!.samples.map(({ embedding }) => embedding));
      running.delete(id);
    },
  };
}
