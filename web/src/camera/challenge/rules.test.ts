import { expect, test } from "vitest";
import { MOVES } from "./moves.js";
import { Rules } from "./rules.js";

const WAIT = "wait";

/** Plays a script against the given draws. Gives whether it passed, or how many ways the next draw can fall. */
function play(script, draws) {
  const left = [...draws];
  // A pause has hundreds of lengths, and says nothing of the move that follows.
  const rules = new Rules((count) => (count > MOVES.length ? 0 : (left.shift() ?? stop(count))));
  let at = 0;
  for (const action of script) {
    rules.advance(at);
    rules.advance((at += action === WAIT ? 6000 : 500));
    if (action === WAIT || action === rules.last) continue;
    if (action === rules.asked) rules.complete();
    else if (!rules.forgive(action, at)) return false;
    if (rules.done === rules.needed) return true;
  }
  return false;
}

function stop(ways) {
  throw ways;
}

function chance(script, draws = []) {
  try {
    return Number(play(script, draws));
  } catch (ways) {
    return Array.from({ length: ways }, (_, draw) => chance(script, [...draws, draw])).reduce((a, b) => a + b) / ways;
  }
}

const scripts = (length) =>
  length ? scripts(length - 1).flatMap((start) => [...MOVES, WAIT].map((action) => [...start, action])) : [[]];

test("no fixed sequence of moves and waits passes more than 4.7% of tries", () => {
  const best = scripts(7).reduce((most, script) => Math.max(most, chance(script)), 0);
  expect(best).toBeCloseTo(5 / 108, 10);
}, 120_000);

test("a move is never asked for twice in a row, and each prompt comes after a pause", () => {
  for (let draw = 0; draw < 300; draw++) {
    const rules = new Rules((count) => draw % count);
    for (let at = 0; rules.done < rules.needed; at += 1000) {
      rules.advance(at);
      rules.advance(at + 149);
      expect(rules.asked).toBeUndefined();
      rules.advance(at + 450);
      expect(MOVES.filter((move) => move !== rules.last)).toContain(rules.asked);
      rules.complete();
    }
  }
});

test("one turn to the wrong side is forgiven, at the cost of a move", () => {
  const rules = new Rules(() => 0);
  for (const at of [0, 500]) rules.advance(at);
  expect(rules.asked).toBe("turn_left");
  expect(["look_up", "turn_right", "turn_right"].map((move) => rules.forgive(move, 500))).toEqual([false, true, false]);
  expect(rules.needed).toBe(4);
});

test("a move that comes too late for its prompt is forgiven", () => {
  const rules = new Rules((count) => count - 1);
  for (const at of [0, 500, 5600]) rules.advance(at);
  expect([rules.asked, rules.forgive("look_down", 5700)]).toEqual(["look_up", true]);
});

test("a move that is not made is exchanged, once", () => {
  const rules = new Rules(() => 0);
  const asked = [0, 500, 5400, 5600, 20_000].map((at) => (rules.advance(at), rules.asked));
  expect(asked).toEqual([undefined, "turn_left", "turn_left", "turn_right", "turn_right"]);
});
