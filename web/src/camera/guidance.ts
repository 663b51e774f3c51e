import type { Face, Frame } from "./embedder.js";
import { distance, faceHeight } from "./geometry.js";
import { cropFace, luma, warp } from "./pixels.js";
import { yaw } from "./pose.js";

/** What the person should change before a frame is worth embedding. */
export type Hint = "no_face" | "several_faces" | "too_dark" | "too_far" | "off_center" | "look_straight" | "hold_still";

const MIN_FACE_HEIGHT_PIXELS = 36;
const MIN_HIGHLIGHT = 45;
const MAX_YAW = 0.18;
// In face heights.
const MIN_MARGIN = 0.4;
const MAX_MOVEMENT = 0.12;

/** Returns nothing for a good frame. `previous` is the face in the frame before. */
export function guide(frame: Frame, faces: readonly Face[], previous: Face | undefined): Hint | undefined {
  const [face] = faces;
  if (!face) return isDark(warp(frame, [frame.width / 32, 0, 0, 0, frame.height / 32, 0], 32)) ? "too_dark" : "no_face";
  if (faces.length > 1) return "several_faces";
  if (isDark(cropFace(frame, face, 32, 1.5))) return "too_dark";
  const height = faceHeight(face);
  if (height < MIN_FACE_HEIGHT_PIXELS) return "too_far";
  if (face.some(([x, y]) => Math.min(x, y, frame.width - x, frame.height - y) < MIN_MARGIN * height))
    return "off_center";
  if (Math.abs(yaw(face)) > MAX_YAW) return "look_straight";
  if (!previous || face.some((point, i) => distance(point, previous[i]!) > MAX_MOVEMENT * height)) return "hold_still";
  return undefined;
}

/** Judged by the brightest tenth and not by the mean, which would take dark skin for bad light. */
function isDark(picture: Frame): boolean {
  const values = luma(picture).sort();
  return values[Math.floor(values.length * 0.9)]! < MIN_HIGHLIGHT;
}
