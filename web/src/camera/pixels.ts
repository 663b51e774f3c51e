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

/** Where in a pixel its samples lie, for one to four of them along each side. */
const TAP_OFFSETS = [1, 2, 3, 4].map((taps) => Array.from({ length: taps }, (_, i) => (i + 0.5) / taps));

const red = (pixel: number) => pixel & 255;
const green = (pixel: number) => (pixel >> 8) & 255;
const blue = (pixel: number) => (pixel >> 16) & 255;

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
  const data = new Uint8ClampedArray(width * height * 4);
  const isHalving = a === 2 && e === 2 && b === 0 && c === 0 && d === 0 && f === 0;
  // Blocks that touch the last row or column lose samples, so they take the long way.
  const columns = isHalving ? Math.min(width, (source.width - 1) >> 1) : 0;
  const rows = isHalving ? Math.min(height, (source.height - 1) >> 1) : 0;
  const pixels = new DataView(source.data.buffer, source.data.byteOffset, source.data.length);
  for (let row = 0; row < height; row++) {
    const line = data.subarray(4 * row * width, 4 * (row + 1) * width);
    if (row < rows) halve(pixels, source.width, row, line, columns);
    interpolate(pixels, source, toSource, row, line, row < rows ? columns : 0);
  }
  return { data, width, height };
}

/** What `interpolate` gives when every sample falls on a pixel, as in the detector's search of a camera's frame. */
function halve(pixels: DataView, sourceWidth: number, row: number, line: Uint8ClampedArray, columns: number): void {
  for (let out = 0, top = 8 * row * sourceWidth; out < 4 * columns; out += 4, top += 8) {
    const p00 = pixels.getInt32(top, true);
    const p01 = pixels.getInt32(top + 4, true);
    const p10 = pixels.getInt32(top + 4 * sourceWidth, true);
    const p11 = pixels.getInt32(top + 4 * sourceWidth + 4, true);
    line[out] = (red(p00) + red(p01) + red(p10) + red(p11)) / 4;
    line[out + 1] = (green(p00) + green(p01) + green(p10) + green(p11)) / 4;
    line[out + 2] = (blue(p00) + blue(p01) + blue(p10) + blue(p11)) / 4;
    line[out + 3] = 255;
  }
}

/** Fills one row of a warp, from the column `first` on. */
function interpolate(
  pixels: DataView,
  { width: sourceWidth, height: sourceHeight }: Frame,
  [a, b, c, d, e, f]: Affine,
  row: number,
  line: Uint8ClampedArray,
  first: number,
): void {
  // Shrinking takes several samples a pixel, or fine detail would alias.
  const taps = Math.min(4, Math.max(1, Math.round(Math.hypot(b, e))));
  const offsets = TAP_OFFSETS[taps - 1] ?? [];
  for (let column = first, out = 4 * first; out < line.length; column++, out += 4) {
    let reds = 0;
    let greens = 0;
    let blues = 0;
    for (let i = 0; i < offsets.length; i++) {
      const v = row + offsets[i]!;
      for (let j = 0; j < offsets.length; j++) {
        const u = column + offsets[j]!;
        const x = a * u + b * v + c - 0.5;
        const y = d * u + e * v + f - 0.5;
        if (!(x >= 0 && y >= 0 && x < sourceWidth - 1 && y < sourceHeight - 1)) continue;
        const right = x - (x | 0);
        const down = y - (y | 0);
        const top = ((y | 0) * sourceWidth + (x | 0)) * 4;
        const p00 = pixels.getInt32(top, true);
        const p01 = pixels.getInt32(top + 4, true);
        const p10 = pixels.getInt32(top + 4 * sourceWidth, true);
        const p11 = pixels.getInt32(top + 4 * sourceWidth + 4, true);
        const w11 = right * down;
        const w01 = right - w11;
        const w10 = down - w11;
        const w00 = 1 - right - w10;
        reds += w00 * red(p00) + w01 * red(p01) + w10 * red(p10) + w11 * red(p11);
        greens += w00 * green(p00) + w01 * green(p01) + w10 * green(p10) + w11 * green(p11);
        blues += w00 * blue(p00) + w01 * blue(p01) + w10 * blue(p10) + w11 * blue(p11);
      }
    }
    line[out] = reds / (taps * taps);
    line[out + 1] = greens / (taps * taps);
    line[out + 2] = blues / (taps * taps);
    line[out + 3] = 255;
  }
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
  const levels = Float32Array.from({ length: 256 }, (_, level) => (level - mean) / std);
  const reds = channels === "rgb" ? 0 : 2 * area;
  const blues = 2 * area - reds;
  for (let i = 0; i < area; i++) {
    values[reds + i] = levels[data[4 * i]!]!;
    values[area + i] = levels[data[4 * i + 1]!]!;
    values[blues + i] = levels[data[4 * i + 2]!]!;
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
