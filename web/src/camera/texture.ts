export const TEXTURE_SIZE = 72;
const PIXELS_PER_UNIT = TEXTURE_SIZE / 3;
const LAST_PIXEL = TEXTURE_SIZE - 1.001;
/** In levels of brightness. It keeps the noise of smooth areas from being amplified. */
const MIN_CONTRAST = 4;

/** One band of a patch's detail at even contrast, so that shading and glare drop out. x and y run from -1.5 to 1.5. */
export class Texture {
  readonly #values: Float32Array;

  constructor(brightness: Float32Array, fineRadius: number, coarseRadius: number) {
    const surroundings = blur(brightness, coarseRadius);
    const detail = blur(brightness, fineRadius);
    const squares = new Float32Array(detail.length);
    for (let i = 0; i < detail.length; i++) {
      detail[i]! -= surroundings[i]!;
      squares[i] = detail[i]! * detail[i]!;
    }
    const energy = blur(squares, coarseRadius);
    for (let i = 0; i < detail.length; i++) detail[i]! /= Math.sqrt(energy[i]! + MIN_CONTRAST ** 2);
    this.#values = detail;
  }

  at(x: number, y: number): number {
    return interpolate(this.#values, toPixels(x), toPixels(y));
  }

  /** Writes the gradient at each point into `across` and `down`. */
  slopes(xs: Float64Array, ys: Float64Array, across: Float64Array, down: Float64Array): void {
    const [values, step] = [this.#values, 1 / PIXELS_PER_UNIT];
    for (let i = 0; i < xs.length; i++) {
      const x = xs[i]!;
      const v = toPixels(ys[i]!);
      across[i] =
        (interpolate(values, toPixels(x + step), v) - interpolate(values, toPixels(x - step), v)) / (2 * step);
    }
    for (let i = 0; i < xs.length; i++) {
      const u = toPixels(xs[i]!);
      const y = ys[i]!;
      down[i] = (interpolate(values, u, toPixels(y + step)) - interpolate(values, u, toPixels(y - step))) / (2 * step);
    }
  }
}

function interpolate(values: Float32Array, u: number, v: number): number {
  const right = u - (u | 0);
  const down = v - (v | 0);
  const top = (v | 0) * TEXTURE_SIZE + (u | 0);
  const bottom = top + TEXTURE_SIZE;
  return (
    (1 - down) * ((1 - right) * values[top]! + right * values[top + 1]!) +
    down * ((1 - right) * values[bottom]! + right * values[bottom + 1]!)
  );
}

function toPixels(coordinate: number): number {
  const pixels = coordinate * PIXELS_PER_UNIT + (TEXTURE_SIZE - 1) / 2;
  return pixels < 0 ? 0 : pixels > LAST_PIXEL ? LAST_PIXEL : pixels;
}

function blur(values: Float32Array, radius: number): Float32Array {
  return blurRowsAndTranspose(blurRowsAndTranspose(values, radius), radius);
}

function blurRowsAndTranspose(values: Float32Array, radius: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < TEXTURE_SIZE; row++) {
    const start = row * TEXTURE_SIZE;
    let sum = 0;
    let count = radius;
    for (let i = 0; i < radius; i++) sum += values[start + i]!;
    for (let column = 0; column < TEXTURE_SIZE; column++) {
      if (column + radius < TEXTURE_SIZE) {
        sum += values[start + column + radius]!;
        count++;
      }
      if (column > radius) {
        sum -= values[start + column - radius - 1]!;
        count--;
      }
      result[column * TEXTURE_SIZE + row] = sum / count;
    }
  }
  return result;
}
