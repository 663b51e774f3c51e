import type { Face, Frame } from "./embedder.js";
import { cropFace, luma, warp } from "./pixels.js";

/** A frame that is darker than this is brightened to it. */
const GOOD_HIGHLIGHT = 110;
const MAX_GAIN = 6;
/** In steps, so that noise does not make the picture flicker. */
const GAIN_STEP = 0.25;
const SIZE = 32;

/**
 * How bright the face is, from 0 to 255, or without one the middle of the frame. It goes by the brightest tenth and
 * not by the mean, which would take dark skin for bad light.
 */
export function highlight(frame: Frame, face: Face | undefined): number {
  const [x, y] = [frame.width / 4, frame.height / 4];
  const picture = face
    ? cropFace(frame, face, SIZE, 1.5)
    : warp(frame, [(2 * x) / SIZE, 0, x, 0, (2 * y) / SIZE, y], SIZE);
  return luma(picture).sort()[Math.floor(0.9 * SIZE * SIZE)]!;
}

/** Exposes for the place where a face was last seen, so that a bright window behind it does not count. */
export function normalise(frame: Frame, lastSeen: Face | undefined): Frame {
  const gain = Math.min(MAX_GAIN, GAIN_STEP * Math.round(GOOD_HIGHLIGHT / highlight(frame, lastSeen) / GAIN_STEP));
  if (!(gain > 1)) return frame;
  const levels = Uint8ClampedArray.from({ length: 256 }, (_, level) => gain * level);
  const data = new Uint8ClampedArray(frame.data.length);
  for (let i = 0; i < data.length; i++) data[i] = levels[frame.data[i]!]!;
  return { data, width: frame.width, height: frame.height };
}
