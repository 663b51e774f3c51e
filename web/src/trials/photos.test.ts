import { manualSays, passes } from "./report.js";
import { describe, expect, test } from "vitest";
import { isTurn } from "../camera/challenge/moves.js";
import { FRONTAL, Head, seeded } from "../testing/head.js";
import { fingerprint, remembered } from "./memory.js";
import { attempt, AVAILABLE, GOOD_CAMERA, overSittings, SITTINGS, stillsOf, TRIES } from "./stage.js";

const blend = remembered(
  (from, to, share) => [fingerprint(from), fingerprint(to), share].join(),
  (from, to, share) => ({ ...from, data: from.data.map((value, i) => value + share * (to.data[i] - value)) }),
  16,
);

describe.runIf(AVAILABLE)("what follows the prompts with five photos", () => {
  const steps = (move) => (isTurn(move) ? 3 : 2);
  const shows = {
    "Five photos, switched":
      (still, seed) =>
      ({ move, step }) =>
        still({ move, step: step && (seed % 2 ? 2 : steps(move)) }),
    "Five photos, faded into each other":
      (still) =>
      async ({ move, step }) =>
        blend(await still(FRONTAL), await still({ move, step: steps(move) }), step / steps(move)),
    "One person's photo, then another's moves": (still, _, other) => (position) =>
      (position.step ? other : still)(position),
  };

  test.each(Object.entries(shows))("%s", async (name, show) => {
    // These tries all run to the time limit, so the variants get fewer.
    const tries = name.endsWith("switched") ? TRIES : TRIES / 5;
    const outcomes = await overSittings(tries, (sitting, seed) => {
      const other = stillsOf(SITTINGS[(SITTINGS.indexOf(sitting) + 2) % SITTINGS.length]);
      return attempt(seed, new Head(seeded(~seed)), show(stillsOf(sitting), seed, other), { ...GOOD_CAMERA, fps: 15 });
    });
    expect(outcomes.filter(({ moves }) => moves).length).toBe(0);
    manualSays(`| ${name} | 0 of ${tries} pass |`);
    expect(outcomes.every(({ prompted }) => prompted)).toBe(true);
    expect(passes(outcomes)).toEqual([]);
  });
});
