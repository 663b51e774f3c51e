import type { Face, Frame } from "./embedder.js";
import { distance, faceHeight } from "./geometry.js";
import { yaw } from "./pose.js";

/** What the person should change before a frame is worth embedding. */
export type Hint = "no_face" | "several_faces" | "too_dark" | "too_far" | "off_center" | "look_straight" | "hold_still";

const MIN_FACE_HEIGHT_PIXELS = 36;
const MIN_HIGHLIGHT = 30;
const MAX_YAW = 0.18;
// In face heights.
const MIN_MARGIN = 0.4;
const MAX_MOVEMENT = 0.12;

/** What is wrong with the light or with the person's place, whichever way the head points. */
export function obstacle(frame: Frame, faces: readonly Face[], light: number): Hint | undefined {
  const [face] = faces;
  if (faces.length > 1) return "several_faces";
  if (light < MIN_HIGHLIGHT) return "too_dark";
  if (!face) return "no_face";
  const height = faceHeight(face);
  if (face.some(([x, y]) => Math.min(x, y, frame.width - x, frame.height - y) < MIN_MARGIN * height))
    return "off_center";
  return height < MIN_FACE_HEIGHT_PIXELS ? "too_far" : undefined;
}

/** Returns nothing for a face that is worth embedding. `previous` is the face in the frame before. */
export function posture(face: Face, previous: Face | undefined): Hint | undefined {
  if (Math.abs(yaw(face)) > MAX_YAW) return "look_straight";
  const reach = MAX_MOVEMENT * faceHeight(face);
  return previous && face.every((point, i) => distance(point, previous[i]!) <= reach) ? undefined : "hold_still";
}
