// Measures a head's pose from the pixels. A detector's five points barely move when the head looks up or down.
import type { View } from "../liveness.js";
import { yaw } from "../pose.js";
import { lattice, type Mode, modelOf, register, type Site } from "../register.js";

/** How far the head has moved from a frontal view, each as about the tangent of the angle. */
export interface Pose {
  left: number;
  up: number;
  /** From 0 to 1: how well a head in this pose explains the view. */
  fit: number;
}

const POINTS = lattice(30, 1.15, 26, 1);
/** From the units of `yaw` to those of the lattice. */
const EYE_DISTANCE = 1.2;
const TANGENT_PER_YAW = 2;
/** Towards the profile half the face is hidden, and the points say more than the pixels. */
const STEEP_TURN = 0.55;
const FIRST_TILTS = [-0.5, 0, 0.5];

const bell = (offset: number, width: number) => Math.exp(-((offset / width) ** 2));

/** How far a plain head stands out of the plane of its eyes and mouth. */
function relief(x: number, y: number, noseX: number): number {
  const nose = 0.42 * bell(x - noseX, 0.3) * bell(y - 0.08, y < 0.08 ? 0.55 : 0.28);
  const cheeks = 0.15 * bell(x, 0.5) - 0.7 * Math.max(0, Math.abs(x) - 0.55) ** 1.3;
  return nose + cheeks;
}

/** With that plane aligned in both views, each point has moved in proportion to its relief. A flat photo has no pose. */
export function poseMeter(frontal: View): (view: View) => Pose {
  const straight = yaw(frontal.face);
  const depth = ({ x, y }: Site) => relief(x, y, EYE_DISTANCE * straight);
  const affine: Mode["reach"][] = [() => 1, ({ x }) => x, ({ y }) => y];
  const head = modelOf(POINTS, [
    { along: "across", reach: depth },
    { along: "down", reach: (site) => -depth(site) },
    ...(["across", "down"] as const).flatMap((along) => affine.map((reach) => ({ along, reach }))),
  ]);
  return (view) => {
    const byPoints = TANGENT_PER_YAW * (yaw(view.face) - straight);
    const guesses = FIRST_TILTS.map((up) => [byPoints, up]);
    const { weights, correlation } = register(frontal, view, head, guesses);
    const [left, up] = weights as [number, number];
    const steep = Math.abs(byPoints) > Math.max(STEEP_TURN, Math.abs(left));
    return { left: steep ? byPoints : left, up, fit: correlation };
  };
}
