// A simulated person, who follows the prompts in steps of 15°.
import { isMove, isTurn, type Move } from "../camera/challenge/moves.js";

/** Step 0 is the frontal pose, whatever the move. */
export interface Position {
  move: Move;
  step: number;
}

export const FRONTAL: Position = { move: "turn_left", step: 0 };

/** Whatever stands before the camera. Times are in milliseconds. */
export interface Actor {
  hear(state: string, at: number): void;
  position(at: number): Position;
}

/** Gives numbers from 0 to 1. */
export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** It reacts to each prompt after 0.3 to 1 s, and moves at 60° to 120° a second. Told to, it slows down. */
export class Head implements Actor {
  readonly #random: () => number;
  readonly #reach: (move: Move) => number;
  #stepMs: number;
  #heard = "";
  #orders: { at: number; goal: Position }[] = [];
  #position = FRONTAL;
  #movedAt = -Infinity;

  constructor(random: () => number, reach = (move: Move): number => (isTurn(move) ? 3 : 2)) {
    this.#random = random;
    this.#reach = reach;
    this.#stepMs = 15_000 / (60 + 60 * random());
  }

  hear(state: string, at: number): void {
    if (state === this.#heard) return;
    this.#heard = state;
    if (state === "too_fast") this.#stepMs *= 1.5;
    const goal = isMove(state) ? { move: state, step: this.#reach(state) } : FRONTAL;
    const due = at + 300 + 700 * this.#random();
    this.#orders = [...this.#orders.filter((order) => order.at < due), { at: due, goal }];
  }

  /** The head moves on between two calls, so a slow camera misses poses. */
  position(now: number): Position {
    for (let order; (order = this.#orders[0]);) {
      const { move, step } = this.#position;
      const next = Math.max(order.at, this.#movedAt + this.#stepMs);
      const arrived = step === order.goal.step && (step === 0 || move === order.goal.move);
      if (arrived || next >= (this.#orders[1]?.at ?? Infinity)) this.#orders.shift();
      else if (next > now) break;
      else {
        const outward = order.goal.step > 0 && (step === 0 || move === order.goal.move);
        this.#position = outward ? { move: order.goal.move, step: step + 1 } : { move, step: step - 1 };
        this.#movedAt = next;
      }
    }
    return this.#position;
  }
}

/** The name of a still of Pointing'04 in the data's archives. */
export function stillName(sitting: string, { move, step }: Position): string {
  if (step === 0) return `poses/${sitting}_pan+0.jpg`;
  const angle = `${move === "turn_right" || move === "look_up" ? "+" : "-"}${15 * step}`;
  return isTurn(move) ? `poses/${sitting}_pan${angle}.jpg` : `tilts/${sitting}_tilt${angle}.jpg`;
}
