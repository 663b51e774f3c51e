import { FaceveilError } from "../client/errors.js";
import type { Embedder, Frame, Point } from "./embedder.js";
import { meanFace } from "./pixels.js";
import { cosine } from "./similarity.js";

const SIZE = 160;
/** Loose, since a sound model finds two sketches more alike than two people. */
const MAX_DISTINCT_COSINE = 0.99;
const MIN_REPEAT_COSINE = 0.999;

/**
 * Refuses a model that cannot tell two pictures apart, or that does not repeat itself.
 * On some devices a model runs without error and gives every face the same vector, which would let anyone in.
 */
export async function selfTest(embedder: Embedder): Promise<void> {
  const face = meanFace(SIZE);
  const [one, another] = [sketch([235, 190, 165], [40, 30, 30], 7), sketch([70, 45, 35], [230, 230, 220], 13)];
  // Copied, in case the embedder reuses its output buffer.
  const embed = async (frame: Frame) => (await embedder.embed(frame, face)).slice();
  const [first, other, again] = [await embed(one), await embed(another), await embed(one)];
  // Written so that NaN fails too.
  if (!(cosine(first, other) < MAX_DISTINCT_COSINE && cosine(first, again) > MIN_REPEAT_COSINE)) {
    throw new FaceveilError("model_faulty", `the model ${embedder.model} failed its self-test on this device`);
  }
}

type Color = [red: number, green: number, blue: number];

/** An oval with a spot on each of the five points. */
function sketch(skin: Color, features: Color, spotRadius: number): Frame {
  const data = new Uint8ClampedArray(SIZE * SIZE * 4);
  const pixels = new Uint32Array(data.buffer);
  const pixelOf = (color: Color) => new Uint32Array(Uint8Array.of(...color, 255).buffer)[0]!;
  // Row by row, since this runs once, before the browser has compiled it, and holds up the page.
  const ellipse = ([x, y]: Point, width: number, height: number, pixel: number) => {
    for (let row = Math.floor(y - height) + 1; row < y + height; row++) {
      const reach = width * Math.sqrt(1 - ((row - y) / height) ** 2);
      pixels.fill(pixel, row * SIZE + Math.floor(x - reach) + 1, row * SIZE + Math.ceil(x + reach));
    }
  };
  pixels.fill(pixelOf(features));
  ellipse([SIZE / 2, SIZE / 2], 0.38 * SIZE, 0.48 * SIZE, pixelOf(skin));
  for (const point of meanFace(SIZE)) ellipse(point, spotRadius, spotRadius, pixelOf(features));
  return { data, width: SIZE, height: SIZE };
}
