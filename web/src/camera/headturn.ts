import type { Embedder, Face } from "./embedder.js";
import { project } from "./geometry.js";
import type { Liveness, View } from "./liveness.js";
import { meanFace, warp } from "./pixels.js";
import { alignPlanes, relativeWidth, yaw } from "./pose.js";
import { sheetCorrelation } from "./sheet.js";

/** About 25°. */
const MIN_TURN = 0.18;
const MAX_SHEET_CORRELATION = 0.85;
const MAX_NEAR_SIDE_CORRELATION = 0.92;
/** The share of its width that a face keeps at 30° to 40°. */
const STEEP_WIDTH = 0.75;
/** Views whose distances from frontal differ by less are equally straight. */
const STRAIGHTER = 0.05;
const SECOND_LOOK_SIZE = 200;

/**
 * Asks for a turn to each side, and takes them in either order. A turn counts when the nose has moved against
 * eyes and mouth, and no movement of a sheet explains the pixels. One frame a side is enough, which suits slow devices.
 * A replayed video passes.
 */
export const headTurn: Liveness = (first, embedder) => {
  const referenceFor = references(first);
  const done = { left: false, right: false };
  return async (view) => {
    const frontal = referenceFor(view);
    const turn = yaw(view.face) - yaw(frontal.face);
    const side = turn > 0 ? "left" : "right";
    done[side] ||= Math.abs(turn) >= MIN_TURN && (await showsDepth(frontal, view, embedder));
    const underway = done[side] ? 0 : 0.8 * Math.min(1, Math.abs(turn) / MIN_TURN);
    return {
      prompt: done.left ? "turn_right" : "turn_left",
      progress: (Number(done.left) + Number(done.right) + underway) / 2,
    };
  };
};

/**
 * Picks the view that each later one is measured from, which is the straightest so far. A slow device can miss the
 * middle, and a turn to the side where that view already lies could then never count. Such a turn is measured from
 * an equally straight view on the other side.
 */
function references(first: View): (view: View) => View {
  const away = ({ face }: View) => Math.abs(yaw(face));
  let straightest = first;
  let opposite: View | undefined;
  return (view) => {
    if (away(view) < away(straightest) - STRAIGHTER) [straightest, opposite] = [view, undefined];
    const sameSide = yaw(view.face) * yaw(straightest.face) > 0;
    if (away(view) > away(straightest) + STRAIGHTER) return (sameSide && opposite) || straightest;
    if (!sameSide && away(straightest) > STRAIGHTER) opposite ??= view;
    return straightest;
  };
}

/**
 * On a steeply tilted print the landmarks can be so far off that the pixels never get aligned, which would look
 * like depth. So they are found a second time, in a copy with most of the tilt undone.
 */
async function showsDepth(frontal: View, { frame, face }: View, embedder: Embedder): Promise<boolean> {
  const toFrame = alignPlanes(meanFace(SECOND_LOOK_SIZE, 0.55), frontal.face, face);
  const [found] = await embedder.detect(warp(frame, toFrame, SECOND_LOOK_SIZE));
  if (!found) return false;
  const corrected = found.map((point) => project(toFrame, point)) as unknown as Face;
  // Seen at a steep angle even a print loses detail, so a narrow view must show more.
  const steepness = Math.max(0, STEEP_WIDTH - relativeWidth(corrected) / relativeWidth(frontal.face));
  const turned = { frame, face: corrected };
  return (
    sheetCorrelation(frontal, turned, "whole") < MAX_SHEET_CORRELATION - steepness / 5 &&
    // The far side of a folded print is squeezed past recognition, which also looks like depth. Its near side is still flat.
    sheetCorrelation(frontal, turned, "near side") < MAX_NEAR_SIDE_CORRELATION - Math.min(0.1, steepness / 2)
  );
}
