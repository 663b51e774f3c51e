export const TEXTURE_SIZE = 72;
const PIXELS_PER_UNIT = TEXTURE_SIZE / 3;
/** In levels of brightness. It keeps the noise of smooth areas from being amplified. */
const MIN_CONTRAST = 4;

/** One band of a patch's detail at even contrast, so that shading and glare drop out. x and y run from -1.5 to 1.5. */
export class Texture {
  readonly #values: Float32Array;

  constructor(brightness: Float32Array, fineRadius: number, coarseRadius: number) {
    const surroundings = blur(brightness, coarseRadius);
    const detail = blur(brightness, fineRadius).map((value, i) => value - surroundings[i]!);
    const energy = blur(
      detail.map((value) => value * value),
      coarseRadius,
    );
    this.#values = detail.map((value, i) => value / Math.sqrt(energy[i]! + MIN_CONTRAST ** 2));
  }

  at(x: number, y: number): number {
    const u = toPixels(x);
    const v = toPixels(y);
    const right = u - (u | 0);
    const down = v - (v | 0);
    const top = (v | 0) * TEXTURE_SIZE + (u | 0);
    const bottom = top + TEXTURE_SIZE;
    const values = this.#values;
    return (
      (1 - down) * ((1 - right) * values[top]! + right * values[top + 1]!) +
      down * ((1 - right) * values[bottom]! + right * values[bottom + 1]!)
    );
  }

  gradient(x: number, y: number): [number, number] {
    const step = 1 / PIXELS_PER_UNIT;
    return [
      (this.at(x + step, y) - this.at(x - step, y)) / (2 * step),
      (this.at(x, y + step) - this.at(x, y - step)) / (2 * step),
    ];
  }
}

function toPixels(coordinate: number): number {
  return Math.min(TEXTURE_SIZE - 1.001, Math.max(0, coordinate * PIXELS_PER_UNIT + (TEXTURE_SIZE - 1) / 2));
}

function blur(values: Float32Array, radius: number): Float32Array {
  return blurRowsAndTranspose(blurRowsAndTranspose(values, radius), radius);
}

function blurRowsAndTranspose(values: Float32Array, radius: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < TEXTURE_SIZE; row++) {
    let [sum, first, end] = [0, 0, 0];
    for (let column = 0; column < TEXTURE_SIZE; column++) {
      for (; end < Math.min(TEXTURE_SIZE, column + radius + 1); end++) sum += values[row * TEXTURE_SIZE + end]!;
      for (; first < column - radius; first++) sum -= values[row * TEXTURE_SIZE + first]!;
      result[column * TEXTURE_SIZE + row] = sum / (end - first);
    }
  }
  return result;
}
