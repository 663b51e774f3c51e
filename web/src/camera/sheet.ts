// Tells a head from a print by the pixels. Points alone will not do: a landmark model expects a head,
// and so reports some depth even in a photo that is only tilted.
import type { Embedder, Face } from "./embedder.js";
import { project } from "./geometry.js";
import type { View } from "./liveness.js";
import { meanFace, warp } from "./pixels.js";
import { alignPlanes, relativeWidth, yaw } from "./pose.js";
import { lattice, type Mode, modelOf, register } from "./register.js";

const MAX_SHEET_CORRELATION = 0.85;
const MAX_NEAR_SIDE_CORRELATION = 0.92;
/** The share of its width that a face keeps at 30° to 40°. */
const STEEP_WIDTH = 0.75;
const SECOND_LOOK_SIZE = 200;

/**
 * The quadratic terms follow a flat sheet in perspective, and the others a curved
 * or folded one. None can move the nose and leave brow, cheeks and lips in place.
 */
const BENDS: Mode["reach"][] = [
  () => 1,
  ({ x }) => x,
  ({ y }) => y,
  ({ x }) => x * x,
  ({ x, y }) => x * y,
  ({ y }) => y * y,
  ({ x }) => Math.abs(x),
  ({ y }) => Math.abs(y),
];
const MODES: Mode[] = [
  ...BENDS.map((reach) => ({ along: "across" as const, reach })),
  { along: "across", reach: ({ x }) => x ** 3 },
  ...BENDS.map((reach) => ({ along: "down" as const, reach })),
];
/** From the eyebrows to the lower lip. */
const SITES = lattice(22, 0.6, 32, 0.95);
/** The side of the face that turns towards the camera, up to just past the ridge of the nose. */
const NEAR_SIDE_EDGE = 0.12;

/** Across the face, for a turn to the left. Poor landmarks can put the first guess far off. */
type Guess = { shift: number; stretch?: number; curve?: number; fold?: number };
const SMOOTH: Guess[] = [
  { shift: 0 },
  { shift: 0.3 },
  { shift: 0.3, curve: -0.5 },
  { shift: 0.3, stretch: -0.3 },
  { shift: -0.2 },
];
const CREASED: Guess[] = [
  { shift: 0.22, fold: -0.4 },
  { shift: 0.465, fold: -1.3 },
  { shift: 0.715, fold: -1.3 },
];

/** How well moving and bending one sheet explains both views: near 1 for a print, and lower the further a head has turned. */
export function sheetCorrelation(
  frontal: View,
  turned: View,
  part: "whole" | "near side" = "whole",
  guesses = SMOOTH,
): number {
  const side = Math.sign(yaw(turned.face) - yaw(frontal.face));
  const sites = part === "whole" ? SITES : SITES.filter(({ x }) => x * side < NEAR_SIDE_EDGE);
  const weights = guesses.map(({ shift, stretch = 0, curve = 0, fold = 0 }) => [
    shift * side,
    stretch,
    0,
    curve * side,
    0,
    0,
    fold * side,
  ]);
  return register(frontal, turned, modelOf(sites, MODES), weights).correlation;
}

/**
 * On a steeply tilted print the landmarks can be so far off that the pixels never get aligned, which would look
 * like depth. So they are found a second time, in a copy with most of the tilt undone.
 */
export async function lookAgain(
  frontal: View,
  { frame, face }: View,
  detector: Pick<Embedder, "detect">,
): Promise<View | undefined> {
  const toFrame = alignPlanes(meanFace(SECOND_LOOK_SIZE, 0.55), frontal.face, face);
  const [found] = await detector.detect(warp(frame, toFrame, SECOND_LOOK_SIZE));
  return found && { frame, face: found.map((point) => project(toFrame, point)) as unknown as Face };
}

/**
 * Of a turn to the side. `smooth` is the two views' `sheetCorrelation`. `clarity` is that of two views of one pose,
 * which noise lowers for a print too.
 */
export function turnShowsDepth(frontal: View, turned: View, smooth: number, clarity = 1): boolean {
  // Seen at a steep angle even a print loses detail, so a narrow view must show more.
  const steepness = Math.max(0, STEEP_WIDTH - relativeWidth(turned.face) / relativeWidth(frontal.face));
  const whole = MAX_SHEET_CORRELATION - steepness / 5;
  const near = MAX_NEAR_SIDE_CORRELATION - Math.min(0.1, steepness / 2);
  return (
    smooth / clarity < whole &&
    sheetCorrelation(frontal, turned, "whole", CREASED) / clarity < whole &&
    // The far side of a folded print is squeezed past recognition, which also looks like depth. Its near side is still flat.
    [SMOOTH, CREASED].every((guesses) => sheetCorrelation(frontal, turned, "near side", guesses) / clarity < near)
  );
}
