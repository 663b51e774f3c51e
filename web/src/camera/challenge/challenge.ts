import type { Embedder } from "../embedder.js";
import type { Sample, View } from "../liveness.js";
import { lookAgain, sheetCorrelation, turnShowsDepth } from "../sheet.js";
import { showsSampled } from "../similarity.js";
import { direction, extent, isTurn, type Move, MOVES } from "./moves.js";
import { poseMeter } from "./parallax.js";
import { drawSecurely, Rules } from "./rules.js";
import { hasStarted, type Posed, Trail } from "./trail.js";

/**
 * A move is clear from `extent`, which is 25° to 45° for a turn and 15° to 30° for a tilt,
 * if a head explains it as well as `fit`.
 * A view as far out as `flatFrom` that a sheet explains as well as `flat` is a bent print.
 */
const TURN = { extent: 0.5, fit: 0.3, flatFrom: 0.55, flat: 0.935 };
const TILT = { extent: 0.2, fit: 0.55, flatFrom: 0.35, flat: 0.955 };
const MAX_TILT_CORRELATION = 0.905;
/** Further out, a creased print is squeezed so much that no sheet fits it either. */
const MAX_TILT_EXTENT = 0.65;
/** Below this, noise hides the difference between a head and a print. */
const MIN_CLARITY = 0.85;
const CLARITY_PAIRS = 3;
/** How long a head waits at the end of a move that was not followed, before it is asked to come back. */
const TOO_FAST_AFTER_MS = 600;

export interface Step {
  prompt: Move | "hold_still" | "move_done" | "too_fast";
  progress: number;
  /** The check is over, and has failed. */
  failure?: "wrong_move" | "no_depth" | "too_dark";
}

type Model = Pick<Embedder, "detect" | "embed" | "sameFaceCosine">;

/** Asks for moves that cannot be foreseen, and follows the head through each. */
export class Challenge {
  readonly #model: Model;
  readonly #samples: Sample[];
  readonly #frontal: View;
  readonly #measure: ReturnType<typeof poseMeter>;
  readonly #clarity: number;
  readonly #rules = new Rules(drawSecurely);
  readonly #trails = new Map(MOVES.map((move) => [move, new Trail(move)]));
  #unfollowedSince: number | undefined;

  constructor(model: Model, samples: Sample[]) {
    this.#model = model;
    this.#samples = samples;
    this.#frontal = samples.at(-1)!;
    this.#measure = poseMeter(this.#frontal);
    // The best pair is taken, since a blink is no noise.
    this.#clarity = Math.max(...samples.slice(-CLARITY_PAIRS).map((sample) => sheetCorrelation(sample, sample.before)));
  }

  /** Takes every frame: its view, if it shows a face, and its time in milliseconds. */
  async step(seen: View | undefined, at: number): Promise<Step> {
    const rules = this.#rules;
    const view = seen && { ...seen, pose: this.#measure(seen) };
    for (const trail of this.#trails.values()) trail.add(view);
    const failure = this.#clarity < MIN_CLARITY ? "too_dark" : view && (await this.#judge(view, at));

    if (view && this.#unfollowedSince !== undefined && !(rules.asked && hasStarted(view.pose, rules.asked))) {
      this.#unfollowedSince = undefined;
      if (rules.asked) rules.repeat(at);
    }
    // A head that is out of sight, or at the end of a move, would be wrong at once under a new prompt.
    if (view && this.#unfollowedSince === undefined) rules.advance(at);
    const tooFast = at - (this.#unfollowedSince ?? at) > TOO_FAST_AFTER_MS;
    const prompt = tooFast ? "too_fast" : (rules.asked ?? (rules.done ? "move_done" : "hold_still"));
    const share = view && rules.asked ? extent(view.pose, rules.asked) / limitsOf(rules.asked).extent : 0;
    return { prompt, progress: (rules.done + 0.6 * Math.max(0, Math.min(1, share))) / rules.needed, failure };
  }

  /** Whether a view shows a move does not depend on the prompt, or one small sweep could try every answer. */
  async #judge(view: Posed, at: number): Promise<Step["failure"]> {
    const rules = this.#rules;
    const move = direction(view.pose);
    if (move === rules.last || !(rules.asked || rules.done)) return undefined;
    const shape = await this.#shapeOf(view, move);
    if (shape !== "head") return shape === "sheet" ? "no_depth" : undefined;
    if (move !== rules.asked) return rules.forgive(move, at) ? undefined : "wrong_move";

    const middle = this.#trails.get(move)!.halfway(this.#frontal, view, this.#clarity);
    const isSampled = (pose: View) => showsSampled(this.#model, this.#samples, pose);
    if (!middle) this.#unfollowedSince ??= at;
    else if ((await isSampled(view)) && (await isSampled(middle))) rules.complete();
    return undefined;
  }

  async #shapeOf(view: Posed, move: Move): Promise<"head" | "sheet" | "unclear"> {
    const [limits, far] = [limitsOf(move), extent(view.pose, move)];
    if (!(far >= limits.extent && view.pose.fit / this.#clarity >= limits.fit)) return "unclear";
    const moved = await lookAgain(this.#frontal, view, this.#model);
    if (!moved) return "unclear";
    const correlation = sheetCorrelation(this.#frontal, moved);
    const flatness = correlation / this.#clarity;
    if (far >= limits.flatFrom && flatness >= limits.flat) return "sheet";
    const deep = isTurn(move)
      ? turnShowsDepth(this.#frontal, moved, correlation, this.#clarity)
      : far <= MAX_TILT_EXTENT && flatness < MAX_TILT_CORRELATION;
    return deep ? "head" : "unclear";
  }
}

function limitsOf(move: Move): typeof TURN {
  return isTurn(move) ? TURN : TILT;
}
