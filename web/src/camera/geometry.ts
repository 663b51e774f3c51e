import type { Face, Point } from "./embedder.js";

/** The map from (x, y) to (ax + by + c, dx + ey + f). */
export type Affine = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

export function project([a, b, c, d, e, f]: Affine, [x, y]: Point): Point {
  return [a * x + b * y + c, d * x + e * y + f];
}

export function invert([a, b, c, d, e, f]: Affine): Affine {
  const area = a * e - b * d;
  return [e / area, -b / area, (b * f - c * e) / area, -d / area, a / area, (c * d - a * f) / area];
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

export function centroid(points: readonly Point[]): Point {
  const mean = (axis: 0 | 1) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [mean(0), mean(1)];
}

/** From between the eyes to the middle of the mouth: a measure of size that a head turn leaves alone. */
export function faceHeight([leftEye, rightEye, , leftMouth, rightMouth]: Face): number {
  return distance(centroid([leftEye, rightEye]), centroid([leftMouth, rightMouth]));
}

/** Accumulates linear equations and solves them in the least-squares sense. */
export class LeastSquares {
  readonly #rows: Float64Array[];

  /** `damping` pulls the solution towards zero. */
  constructor(unknowns: number, damping = 0) {
    this.#rows = Array.from({ length: unknowns }, () => new Float64Array(unknowns + 1));
    this.#rows.forEach((row, i) => (row[i] = damping));
  }

  add(coefficients: readonly number[], value: number): void {
    const n = this.#rows.length;
    for (let i = 0; i < n; i++) {
      const row = this.#rows[i]!;
      const weight = coefficients[i]!;
      for (let j = i; j < n; j++) row[j]! += weight * coefficients[j]!;
      row[n]! += weight * value;
    }
  }

  /** Adds many equations at once, and much faster. Each column holds one unknown's coefficients, and the last the values. */
  addColumns(columns: readonly Float64Array[]): void {
    const last = columns.length - 1;
    this.#rows.forEach((row, i) => {
      const weights = columns[i]!;
      // Four sums at a time keep the processor busy. Those past the last column are thrown away.
      for (let j = i; j <= last; j += 4) {
        const [a, b, c, d] = [j, Math.min(j + 1, last), Math.min(j + 2, last), Math.min(j + 3, last)];
        const [as, bs, cs, ds] = [columns[a]!, columns[b]!, columns[c]!, columns[d]!];
        let [sumA, sumB, sumC, sumD] = [row[a]!, row[b]!, row[c]!, row[d]!];
        for (let k = 0; k < weights.length; k++) {
          const weight = weights[k]!;
          sumA += weight * as[k]!;
          sumB += weight * bs[k]!;
          sumC += weight * cs[k]!;
          sumD += weight * ds[k]!;
        }
        [row[a], row[b], row[c], row[d]] = [sumA, sumB, sumC, sumD];
      }
    });
  }

  /** Normal equations are positive definite, so elimination needs no pivoting. Singular ones give NaN. */
  solve(): number[] {
    const rows = this.#rows;
    const n = rows.length;
    // They are also symmetric, so only one half was summed.
    for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) rows[i]![j] = rows[j]![i]!;
    rows.forEach((pivot, i) => {
      for (const row of rows) {
        if (row === pivot) continue;
        const factor = row[i]! / pivot[i]!;
        for (let j = i; j <= n; j++) row[j]! -= factor * pivot[j]!;
      }
    });
    return rows.map((row, i) => row[n]! / row[i]!);
  }
}

/** The rotation, scale and shift that best take `from` to `to`. */
export function fitSimilarity(from: readonly Point[], to: readonly Point[]): Affine {
  const system = new LeastSquares(4);
  from.forEach(([x, y], i) => {
    system.add([x, -y, 1, 0], to[i]![0]);
    system.add([y, x, 0, 1], to[i]![1]);
  });
  const [cos, sin, dx, dy] = system.solve() as [number, number, number, number];
  return [cos, -sin, dx, sin, cos, dy];
}

/** The affine map that best takes `from` to `to`. */
export function fitAffine(from: readonly Point[], to: readonly Point[]): Affine {
  const fit = (axis: 0 | 1) => {
    const system = new LeastSquares(3);
    from.forEach(([x, y], i) => system.add([x, y, 1], to[i]![axis]));
    return system.solve() as [number, number, number];
  };
  return [...fit(0), ...fit(1)];
}
