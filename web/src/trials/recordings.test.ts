import { manualSays, passes } from "./report.js";
import { describe, expect, test } from "vitest";
import { Head, seeded } from "../testing/head.js";
import { record, scripted, timed } from "../testing/replay.js";
import { attempt, AVAILABLE, GOOD_CAMERA, overSittings, stillsOf, TRIES } from "./stage.js";

const [L, R, U, D] = ["turn_left", "turn_right", "look_up", "look_down"];
const head = (seed) => new Head(seeded(~seed));
const ANOTHER_DRAW = 1000;

describe.runIf(AVAILABLE)("what does not follow the prompts", () => {
  const forgeries = {
    async "A recording of a try that passed"(film, seed) {
      for (let draw = seed + ANOTHER_DRAW; ; draw += ANOTHER_DRAW) {
        const original = record(head(draw));
        if ((await film(draw, original)).result === "passed") return original.replay();
      }
    },
    "Left, right, up, left, each on cue": (_, seed) => scripted(head(seed), [L, R, U, L]),
    "Left and right in a loop": (_, seed) => timed(head(seed), [L, R], 1300),
    "All four moves in a loop": (_, seed) => timed(head(seed), [L, R, U, D], 1300),
  };

  test("passes at most one try in twenty", async () => {
    const results = Object.keys(forgeries).map(() => []);
    // One sitting at a time, so that the work on its pictures is done once.
    await overSittings(TRIES, async (sitting, seed) => {
      const film = (draw, actor) => attempt(draw, actor, stillsOf(sitting), GOOD_CAMERA);
      for (const [i, forge] of Object.values(forgeries).entries())
        results[i].push(await film(seed, await forge(film, seed)));
    });
    Object.keys(forgeries).forEach((name, i) => {
      manualSays(`| ${name} | ${passes(results[i]).length} of ${TRIES} pass |`);
      expect(results[i].every(({ prompted }) => prompted)).toBe(true);
      expect.soft(passes(results[i]).length).toBeLessThanOrEqual(0.05 * TRIES);
    });
  });
});
