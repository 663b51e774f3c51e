// Tells a head that moved from a cut or a fade between two pictures.
import { fitSimilarity, LeastSquares } from "../geometry.js";
import type { View } from "../liveness.js";
import { luma, meanFace, warp } from "../pixels.js";
import { sheetCorrelation } from "../sheet.js";
import { direction, extent, isTurn, type Move } from "./moves.js";
import type { Pose } from "./parallax.js";

/** In the units of `Pose`. A head within these has not started a move. */
const RESTING_TURN = 0.17;
const RESTING_TILT = 0.07;
/** A head that tilts also drifts to the side, and at first that may be the larger part. */
const MAX_DRIFT = 0.35;
/** One view is kept for each such step, which bounds the memory. */
const STEP = 0.05;
const MAX_STEPS = 20;
/** A view on the way has gone this share of it. */
const MIN_SHARE = 0.2;
const MAX_SHARE = 0.85;
/** Views that are more alike are one picture, moved. */
const SAME_PICTURE = 0.975;
/** A head that has tilted so far is already less like a sheet than this. */
const WELL_TILTED = { extent: 0.33, flat: 0.93 };
const MIN_FADE_ERROR = 0.2;
const FADE_SIZE = 64;

export interface Posed extends View {
  readonly pose: Pose;
}

export function hasStarted(pose: Pose, move: Move): boolean {
  return extent(pose, move) > (isTurn(move) ? RESTING_TURN : RESTING_TILT);
}

/** The views since the head last had not started in one direction. Losing sight of the face ends it. */
export class Trail {
  readonly #move: Move;
  readonly #views = new Map<number, Posed>();
  #start: Posed | undefined;

  constructor(move: Move) {
    this.#move = move;
  }

  add(view: Posed | undefined): void {
    if (!view || !hasStarted(view.pose, this.#move)) {
      this.#start = view;
      this.#views.clear();
    } else if (direction(view.pose) === this.#move || (!isTurn(this.#move) && Math.abs(view.pose.left) < MAX_DRIFT)) {
      this.#views.set(Math.min(MAX_STEPS, Math.round(extent(view.pose, this.#move) / STEP)), view);
    }
  }

  /** A view on the way to `end` that is a picture of its own. `clarity` is as for `turnShowsDepth`. */
  halfway(frontal: View, end: Posed, clarity: number): View | undefined {
    const share = ({ pose }: Posed) => extent(pose, this.#move) / extent(end.pose, this.#move);
    const [middle] = [...this.#views.values()]
      .filter((view) => share(view) >= MIN_SHARE && share(view) <= MAX_SHARE)
      .sort((a, b) => Math.abs(share(a) - 0.6) - Math.abs(share(b) - 0.6));
    if (!this.#start || !middle || isFade(this.#start, middle, end)) return undefined;
    const likeness = (other: View) => sheetCorrelation(other, middle) / clarity;
    const tilted = Math.abs(middle.pose.up) >= WELL_TILTED.extent && !isTurn(this.#move);
    return likeness(frontal) < (tilted ? WELL_TILTED.flat : SAME_PICTURE) && likeness(end) < SAME_PICTURE
      ? middle
      : undefined;
  }
}

/** A screen that changes its picture while the shutter is open gives such a frame too. */
function isFade(start: View, middle: View, end: View): boolean {
  const place = fitSimilarity(meanFace(FADE_SIZE), middle.face);
  const crop = ({ frame }: View) => luma(warp(frame, place, FADE_SIZE));
  const [from, mixed, to] = [crop(start), crop(middle), crop(end)];
  const system = new LeastSquares(3);
  mixed.forEach((value, i) => system.add([from[i]!, to[i]!, 1], value));
  const [a, b, offset] = system.solve() as [number, number, number];
  const sum = (term: (i: number) => number) => mixed.reduce((total, _, i) => total + term(i) ** 2, 0);
  const error = sum((i) => mixed[i]! - a * from[i]! - b * to[i]! - offset);
  return !(error > MIN_FADE_ERROR ** 2 * sum((i) => to[i]! - from[i]!));
}
