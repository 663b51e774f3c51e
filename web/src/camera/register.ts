// Finds how the face in one view must be deformed to match another. What may deform, and how, is the caller's model.
import { LeastSquares } from "./geometry.js";
import type { View } from "./liveness.js";
import { luma, meanFace, warp } from "./pixels.js";
import { alignPlanes } from "./pose.js";
import { dot } from "./similarity.js";
import { Texture, TEXTURE_SIZE } from "./texture.js";

/** Puts the eyes near (±0.6, -0.64) and the mouth near (0, 0.64), in a texture's coordinates. */
const PATCH_FACE = meanFace(TEXTURE_SIZE, 1.7 / 1.5);

/** Coarse to fine: the radii, in pixels, between which detail is kept. */
const BANDS = [
  [2, 8],
  [1, 5],
  [1, 3],
] as const;
const STEPS = 6;
const DAMPING = 0.002;

/** A point of the face, in a texture's coordinates. */
export interface Site {
  x: number;
  y: number;
}

/** How one of a model's weights moves each site: in which direction, and how far. */
export interface Mode {
  along: "across" | "down";
  reach: (site: Site) => number;
}

/** The ways in which the face may deform. Each list has a number for every site. */
export interface Model {
  sites: Site[];
  modes: { along: Mode["along"]; reaches: Float64Array }[];
}

export function modelOf(sites: Site[], modes: Mode[]): Model {
  return { sites, modes: modes.map(({ along, reach }) => ({ along, reaches: new Float64Array(sites.map(reach)) })) };
}

export interface Fit {
  weights: number[];
  correlation: number;
}

/** Points in rows and columns, which reach equally far to each side of the middle of the face. */
export function lattice(columns: number, width: number, rows: number, height: number): Site[] {
  const steps = (count: number, reach: number) =>
    Array.from({ length: count }, (_, i) => reach * ((2 * i) / (count - 1) - 1));
  return steps(rows, height).flatMap((y) => steps(columns, width).map((x) => ({ x, y })));
}

/** For each reference, the textures of the views that were aligned with it. One test for depth fits a pair four times. */
const aligned = new WeakMap<View, WeakMap<View, Texture[]>>();

function texturesOf(view: View, reference: View): Texture[] {
  const known = aligned.get(reference) ?? new WeakMap<View, Texture[]>();
  aligned.set(reference, known);
  if (!known.has(view)) {
    const patch = luma(warp(view.frame, alignPlanes(PATCH_FACE, reference.face, view.face), TEXTURE_SIZE));
    known.set(
      view,
      BANDS.map(([fine, coarse]) => new Texture(patch, fine, coarse)),
    );
  }
  return known.get(view)!;
}

/** Each guess gives the first weights, and the rest start at zero. */
export function register(reference: View, view: View, model: Model, guesses: number[][]): Fit {
  const wanted = texturesOf(reference, reference);
  let fits: Fit[] = guesses.map((guess) => ({
    weights: model.modes.map((_, i) => guess[i] ?? 0),
    correlation: 0,
  }));
  texturesOf(view, reference).forEach((seen, band) => {
    const target = new Float64Array(model.sites.map(({ x, y }) => wanted[band]!.at(x, y)));
    fits = fits
      .map(({ weights }) => refine(model, weights, target, seen))
      .sort((a, b) => b.correlation - a.correlation)
      .slice(0, 1);
  });
  return fits[0]!;
}

/** Gauss-Newton on the difference of the two textures, each scaled to unit length. */
function refine({ sites, modes }: Model, start: number[], target: Float64Array, seen: Texture): Fit {
  const count = sites.length;
  const list = () => new Float64Array(count);
  const targetLength = Math.sqrt(dot(target, target));
  const [places, slopes] = [
    { across: list(), down: list() },
    { across: list(), down: list() },
  ];
  const [{ across: xs, down: ys }, values, errors, columns] = [places, list(), list(), modes.map(list)];
  let weights = start;
  for (let step = 0; ; step++) {
    xs.fill(0);
    ys.fill(0);
    modes.forEach(({ along, reaches }, j) => addScaled(places[along], reaches, weights[j]!));
    for (let i = 0; i < count; i++) values[i] = seen.at((xs[i]! += sites[i]!.x), (ys[i]! += sites[i]!.y));
    const length = Math.sqrt(dot(values, values));
    if (step === STEPS) return { weights, correlation: dot(values, target) / (length * targetLength) };

    seen.slopes(xs, ys, slopes.across, slopes.down);
    for (let i = 0; i < count; i++) errors[i] = (target[i]! * length) / targetLength - values[i]!;
    modes.forEach(({ along, reaches }, j) => multiply(columns[j]!, reaches, slopes[along]));
    const system = new LeastSquares(modes.length, DAMPING * length ** 2);
    system.addColumns([...columns, errors]);
    weights = system.solve().map((change, i) => weights[i]! + change);
  }
}

function addScaled(sums: Float64Array, values: Float64Array, factor: number): void {
  for (let i = 0; i < sums.length; i++) sums[i]! += values[i]! * factor;
}

function multiply(products: Float64Array, a: Float64Array, b: Float64Array): void {
  for (let i = 0; i < products.length; i++) products[i] = a[i]! * b[i]!;
}
