import { manualSays, medianSeconds, passes } from "./report.js";
import { describe, expect, test } from "vitest";
import { Head, seeded } from "../testing/head.js";
import { attempt, AVAILABLE, DIM_CAMERA, GOOD_CAMERA, overSittings, SITTINGS, stillsOf, TRIES } from "./stage.js";

const live = (camera, tries = TRIES) =>
  overSittings(tries, (sitting, seed) => attempt(seed, new Head(seeded(~seed)), stillsOf(sitting), camera));

describe.runIf(AVAILABLE)("a live head", () => {
  test.each([
    ["in good light, at 30 frames a second", GOOD_CAMERA, 0.95, 5],
    ["at 40% brightness with noise, at 15 frames a second", DIM_CAMERA, 0.9, 6],
    ["at 5 frames a second", { ...GOOD_CAMERA, fps: 5 }, 0.9, 9],
  ])("passes %s", async (name, camera, share, seconds) => {
    const outcomes = await live(camera);
    const passed = passes(outcomes);
    manualSays(
      `| A live head ${name} | ${passed.length} of ${TRIES} pass, in a median of ${medianSeconds(outcomes).toFixed(1)} s |`,
    );
    const unlucky = outcomes.flatMap(({ result }, i) =>
      result === "passed" ? [] : Math.floor((i * SITTINGS.length) / TRIES),
    );
    expect(new Set(unlucky).size, "the manual says that one sitting fails").toBe(1);
    expect(passed.length).toBeGreaterThanOrEqual(share * TRIES);
    expect(medianSeconds(outcomes)).toBeLessThanOrEqual(seconds);
  });

  test("is told that it is too dark, where it is", async () => {
    const outcomes = [];
    for (const light of [0.25, 0.2, 0.1]) outcomes.push(...(await live({ ...DIM_CAMERA, light }, 0.4 * TRIES)));
    const failed = outcomes.filter(({ result }) => result !== "passed");
    manualSays(`| A live head at 25%, 20% and 10% brightness | ${passes(outcomes).length} of ${outcomes.length} pass,`);
    expect(new Set(failed.map(({ result }) => result))).toEqual(new Set(["too_dark"]));
  });
});
