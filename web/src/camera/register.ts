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

/** A point of the face, and how far each of the model's weights moves it across and down. */
export interface Site {
  x: number;
  y: number;
  across: number[];
  down: number[];
}

export interface Fit {
  weights: number[];
  correlation: number;
}

/** Points in rows and columns, which reach equally far to each side of the middle of the face. */
export function lattice(columns: number, width: number, rows: number, height: number): { x: number; y: number }[] {
  const steps = (count: number, reach: number) =>
    Array.from({ length: count }, (_, i) => reach * ((2 * i) / (count - 1) - 1));
  return steps(rows, height).flatMap((y) => steps(columns, width).map((x) => ({ x, y })));
}

const references = new WeakMap<View, Texture[]>();

/** Each guess gives the first weights, and the rest start at zero. */
export function register(reference: View, view: View, sites: Site[], guesses: number[][]): Fit {
  const textures = ({ frame, face }: View) => {
    const patch = luma(warp(frame, alignPlanes(PATCH_FACE, reference.face, face), TEXTURE_SIZE));
    return BANDS.map(([fine, coarse]) => new Texture(patch, fine, coarse));
  };
  const wanted = references.get(reference) ?? textures(reference);
  references.set(reference, wanted);
  let fits: Fit[] = guesses.map((guess) => ({
    weights: sites[0]!.across.map((_, i) => guess[i] ?? 0),
    correlation: 0,
  }));
  textures(view).forEach((seen, band) => {
    const target = sites.map(({ x, y }) => wanted[band]!.at(x, y));
    fits = fits
      .map(({ weights }) => refine(sites, weights, target, seen))
      .sort((a, b) => b.correlation - a.correlation)
      .slice(0, 1);
  });
  return fits[0]!;
}

/** Gauss-Newton on the difference of the two textures, each scaled to unit length. */
function refine(sites: Site[], start: number[], target: number[], seen: Texture): Fit {
  const targetLength = Math.sqrt(dot(target, target));
  const [xs, ys, values] = [target.slice(), target.slice(), target.slice()];
  const row = start.slice();
  let weights = start;
  for (let step = 0; ; step++) {
    sites.forEach(({ x, y, across, down }, i) => {
      values[i] = seen.at((xs[i] = x + dot(across, weights)), (ys[i] = y + dot(down, weights)));
    });
    const length = Math.sqrt(dot(values, values));
    if (step === STEPS) return { weights, correlation: dot(values, target) / (length * targetLength) };

    const system = new LeastSquares(row.length, DAMPING * length ** 2);
    sites.forEach(({ across, down }, i) => {
      const [dx, dy] = seen.gradient(xs[i]!, ys[i]!);
      for (let j = 0; j < row.length; j++) row[j] = across[j]! * dx + down[j]! * dy;
      system.add(row, (target[i]! * length) / targetLength - values[i]!);
    });
    weights = system.solve().map((change, i) => weights[i]! + change);
  }
}
