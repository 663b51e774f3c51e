import { manualSays, passes } from "./report.js";
import { describe, expect, test } from "vitest";
import { isTurn } from "../camera/challenge/moves.js";
import { Head, seeded } from "../testing/head.js";
import { HOLDS, print } from "../testing/print.js";
import { remembered } from "./memory.js";
import { archived, attempt, AVAILABLE, decode, DIM_CAMERA, GOOD_CAMERA, loadModel, TRIES } from "./stage.js";

const TRIES_PER_PRINT = 4;
const CAMERAS = [{ ...GOOD_CAMERA, fps: 15 }, DIM_CAMERA];

/** A sheet that is swung by up to 60° as each prompt asks. */
function swing(view, hold) {
  return remembered(
    ({ move, step }) => (step ? move + step : ""),
    async ({ move, step }) => {
      const angle = 15 * step * (move === "turn_left" || move === "look_up" ? -1 : 1);
      const rest = hold(0);
      return print(view, isTurn(move) || !step ? hold(angle) : { ...rest, pitch: (rest.pitch ?? 0) + angle });
    },
  );
}

describe.runIf(AVAILABLE)("a print that follows the prompts", () => {
  test("never passes, however it is held", async () => {
    const model = await loadModel();
    // The check's limits were set on the first people, and these are taken from the end.
    const photos = String(archived("lfw-photos.tar", "t"))
      .match(/^.*\/1\.jpg$/gm)
      .sort();
    // A crease is the hardest to tell from a nose.
    const holds = [...Object.values(HOLDS), HOLDS.creased, HOLDS.creased];
    const outcomes = [];
    while (outcomes.length < TRIES) {
      const frame = await decode(archived("lfw-photos.tar", "xO", photos.pop()));
      const [face, another] = await model.detect(frame);
      if (!face || another) continue;
      const count = outcomes.length / TRIES_PER_PRINT;
      const scene = swing({ frame, face }, holds[count % holds.length]);
      const camera = CAMERAS[Math.floor(count / holds.length) % CAMERAS.length];
      for (let i = 0; i < TRIES_PER_PRINT; i++) {
        const seed = outcomes.length;
        const outcome = await attempt(seed, new Head(seeded(~seed), () => 4), scene, camera);
        // A photo that is not frontal never gets as far as a prompt.
        if (!outcome.prompted && i === 0) break;
        outcomes.push(outcome);
      }
    }
    manualSays(
      `| Printed photos, swung as prompted | 0 of ${TRIES} pass, and ${outcomes.filter(({ moves }) => moves).length} get a first move accepted |`,
    );
    expect(passes(outcomes)).toEqual([]);
  });
});
