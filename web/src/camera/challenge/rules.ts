// What is asked and when, and what follows from each move. Nothing here looks at a picture.
import { isTurn, type Move, MOVES } from "./moves.js";

/** No move follows itself, so three can be drawn in 36 ways. */
const MOVE_COUNT = 3;
const MIN_PAUSE_MS = 150;
const MAX_PAUSE_MS = 450;
/** Not everyone can make every move. */
const EXCHANGE_AFTER_MS = 5000;

/** Gives a whole number from 0 to `count - 1`. */
export type Draw = (count: number) => number;

export const drawSecurely: Draw = (count) => crypto.getRandomValues(new Uint32Array(1))[0]! % count;

export class Rules {
  /** Unset in the pause before each prompt. */
  asked: Move | undefined;
  /** The head may still be there, so this move is neither asked for nor wrong. */
  last: Move | undefined;
  done = 0;
  needed = MOVE_COUNT;
  readonly #draw: Draw;
  #due: number | undefined;
  #exchanged = false;
  /** The prompt that the present one has replaced. */
  #withdrawn: Move | undefined;
  #repeats = 0;

  constructor(draw: Draw) {
    this.#draw = draw;
  }

  /** `at` is in milliseconds. */
  advance(at: number): void {
    this.#due ??= at + MIN_PAUSE_MS + this.#draw(MAX_PAUSE_MS - MIN_PAUSE_MS);
    if (at < this.#due || (this.asked && this.#exchanged)) return;
    const open = MOVES.filter((move) => move !== this.last && move !== this.asked);
    this.#exchanged ||= this.asked !== undefined;
    this.#withdrawn = this.asked;
    this.asked = open[this.#draw(open.length)];
    this.#due = at + EXCHANGE_AFTER_MS;
  }

  /** The head is back from a move that could not be followed. After the second such, it is exchanged. */
  repeat(at: number): void {
    this.#due = ++this.#repeats > 1 ? at : at + EXCHANGE_AFTER_MS;
  }

  complete(): void {
    this.done++;
    this.#repeats = 0;
    [this.last, this.asked, this.#due] = [this.asked, undefined, undefined];
  }

  /**
   * One turn to the wrong side, or one move whose prompt was just exchanged, is let go. It costs a further move, or
   * making both would answer both prompts.
   */
  forgive(move: Move, at: number): boolean {
    if (this.needed > MOVE_COUNT || !this.asked) return false;
    if (move !== this.#withdrawn && !(isTurn(this.asked) && isTurn(move))) return false;
    this.needed++;
    [this.last, this.#due] = [move, at + EXCHANGE_AFTER_MS];
    return true;
  }
}
