import type { Liveness, View } from "./liveness.js";
import { yaw } from "./pose.js";
import { lookAgain, sheetCorrelation, turnShowsDepth } from "./sheet.js";

/** About 25°. */
const MIN_TURN = 0.18;
/** Views whose distances from frontal differ by less are equally straight. */
const STRAIGHTER = 0.05;

/**
 * Asks for a turn to each side, and takes them in either order. A turn counts when the nose has moved against
 * eyes and mouth, and no movement of a sheet explains the pixels. One frame a side is enough, which suits slow devices.
 * A replayed video passes, and so do three photos.
 */
export const headTurn: Liveness = (first, embedder) => {
  const referenceFor = references(first);
  const done = { left: false, right: false };
  return async (view) => {
    const frontal = referenceFor(view);
    const turn = yaw(view.face) - yaw(frontal.face);
    const side = turn > 0 ? "left" : "right";
    if (!done[side] && Math.abs(turn) >= MIN_TURN) {
      const turned = await lookAgain(frontal, view, embedder);
      done[side] = turned !== undefined && turnShowsDepth(frontal, turned, sheetCorrelation(frontal, turned));
    }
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
