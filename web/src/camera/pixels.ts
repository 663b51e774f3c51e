import type { Face, Frame, Point } from "./embedder.js";
import { fitSimilarity, type Affine } from "./geometry.js";

/** Where dlib puts the five points, in a unit square, in the crops that its network was trained on. */
const MEAN_FACE: Face = [
  [0.317, 0.311],
  [0.67, 0.311],
  [0.493, 0.51],
  [0.336, 0.687],
  [0.651, 0.687],
];

/** The mean face in a square of `size` pixels, which it fills less as `zoom` falls below 1. */
export function meanFace(size: number, zoom = 1): Face {
  const place = ([x, y]: Point): Point => [size * (0.5 + (x - 0.5) * zoom), size * (0.5 + (y - 0.5) * zoom)];
  return MEAN_FACE.map(place) as unknown as Face;
}

/** The face upright and centred in a square of `size` pixels. */
export function cropFace(frame: Frame, face: Face, size: number, zoom = 1): Frame {
  return warp(frame, fitSimilarity(meanFace(size, zoom), face), size);
}

/**
 * Resamples a frame: `toSource` takes a point of the result to its place in `source`. What falls outside is black.
 * A canvas could do some of this, but each browser filters in its own way, and a threshold holds for one pipeline only.
 */
export function warp(source: Frame, toSource: Affine, width: number, height = width): Frame {
  const [a, b, c, d, e, f] = toSource;
  const { data: from, width: sourceWidth, height: sourceHeight } = source;
  // Shrinking takes several samples a pixel, or fine detail would alias.
  const taps = Math.min(4, Math.max(1, Math.round(Math.hypot(b, e))));
  const data = new Uint8ClampedArray(width * height * 4);
  for (let row = 0, out = 0; row < height; row++) {
    for (let column = 0; column < width; column++, out += 4) {
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let i = 0.5; i < taps; i++) {
        for (let j = 0.5; j < taps; j++) {
          const u = column + j / taps;
          const v = row + i / taps;
          const x = a * u + b * v + c - 0.5;
          const y = d * u + e * v + f - 0.5;
          if (!(x >= 0 && y >= 0 && x < sourceWidth - 1 && y < sourceHeight - 1)) continue;
          const right = x - (x | 0);
          const down = y - (y | 0);
          const top = ((y | 0) * sourceWidth + (x | 0)) * 4;
          const bottom = top + sourceWidth * 4;
          const w11 = right * down;
          const w01 = right - w11;
          const w10 = down - w11;
          const w00 = 1 - right - w10;
          red += w00 * from[top]! + w01 * from[top + 4]! + w10 * from[bottom]! + w11 * from[bottom + 4]!;
          green += w00 * from[top + 1]! + w01 * from[top + 5]! + w10 * from[bottom + 1]! + w11 * from[bottom + 5]!;
          blue += w00 * from[top + 2]! + w01 * from[top + 6]! + w10 * from[bottom + 2]! + w11 * from[bottom + 6]!;
        }
      }
      data[out] = red / (taps * taps);
      data[out + 1] = green / (taps * taps);
      data[out + 2] = blue / (taps * taps);
      data[out + 3] = 255;
    }
  }
  return { data, width, height };
}

/** The frame turned clockwise by a quarter. */
export function quarterTurn({ data, width, height }: Frame): Frame {
  const turned = new Uint8ClampedArray(data.length);
  const [from, to] = [new Uint32Array(data.buffer, data.byteOffset, width * height), new Uint32Array(turned.buffer)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) to[x * height + height - 1 - y] = from[y * width + x]!;
  }
  return { data: turned, width: height, height: width };
}

/** What a network expects of each pixel: its channels in this order, each as `(value - mean) / std` of a value from 0 to 255. */
export interface PixelFormat {
  channels: "rgb" | "bgr";
  mean: number;
  std: number;
}

/** One whole channel after another. */
export function planes({ data }: Frame, { channels, mean, std }: PixelFormat): Float32Array {
  const area = data.length / 4;
  const values = new Float32Array(3 * area);
  for (let plane = 0; plane < 3; plane++) {
    const channel = channels === "rgb" ? plane : 2 - plane;
    for (let i = 0; i < area; i++) values[plane * area + i] = (data[4 * i + channel]! - mean) / std;
  }
  return values;
}

/** Brightness from 0 to 255, one value a pixel. */
export function luma({ data }: Frame): Float32Array {
  const values = new Float32Array(data.length / 4);
  for (let i = 0; i < values.length; i++) {
    values[i] = 0.299 * data[4 * i]! + 0.587 * data[4 * i + 1]! + 0.114 * data[4 * i + 2]!;
  }
  return values;
}
