// Simulates a printed photo held before a camera, by tracing each pixel's ray to the sheet.
import type { Frame } from "../camera/embedder.js";
import { centroid, faceHeight } from "../camera/geometry.js";
import type { View } from "../camera/liveness.js";

/** Angles are in degrees, and lengths in face heights (eyes to mouth). */
export interface Hold {
  yaw: number;
  pitch?: number;
  roll?: number;
  shift?: number;
  /** In pixels. A short one means a sheet close to a wide lens. */
  focalLength?: number;
  /** Of the cylinder that the sheet is bent around. */
  radius?: number;
  /** How far each half is folded back, about a line down the middle of the face. It replaces the bend. */
  crease?: number;
  /** The bend or the fold runs across the face, and not down it. */
  across?: boolean;
  /** In pixels: how far the sheet moves sideways while the shutter is open. */
  smear?: number;
  /** The brightness of a reflection that crosses the face as the sheet swings. */
  glare?: number;
  noise?: number;
}

type Vector = [number, number, number];

const [WIDTH, HEIGHT, FACE_PIXELS] = [400, 300, 60];

export function print({ frame: photo, face }: View, hold: Hold): Frame {
  const { yaw, pitch = 0, roll = 0, shift = 0, focalLength = 420, radius = 1e4, glare = 0, noise = 8 } = hold;
  const { crease = 0, smear = 0, across = false } = hold;
  const toSheet = (vector: Vector) => rotate(rotate(rotate(vector, 0, 2, -yaw), 1, 2, pitch), 0, 1, roll);
  const [ox, oy, oz] = toSheet([-shift, 0, -focalLength / FACE_PIXELS]);
  const [right, down, ahead] = [toSheet([1, 0, 0]), toSheet([0, 1, 0]), toSheet([0, 0, focalLength])];
  const [center, unit] = [centroid(face), faceHeight(face)];
  const data = new Uint8ClampedArray(WIDTH * HEIGHT * 4).fill(90);
  let seed = 1000 + Math.round(yaw);
  for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const u = (pixel % WIDTH) - WIDTH / 2;
    const v = Math.floor(pixel / WIDTH) - HEIGHT / 2;
    const dx = right[0] * u + down[0] * v + ahead[0];
    const dy = right[1] * u + down[1] * v + ahead[1];
    const dz = right[2] * u + down[2] * v + ahead[2];
    const [from, towards] = across ? [oy, dy] : [ox, dx];
    const [t, along] = crease ? hitFold(from, oz, towards, dz, crease) : hitCylinder(from, oz, towards, dz, radius);
    const [x, y] = across ? [ox + t * dx, along] : [along, oy + t * dy];
    const column = Math.floor(center[0] + x * unit);
    const row = Math.floor(center[1] + y * unit);
    if (!(column >= 0 && row >= 0 && column < photo.width && row < photo.height)) continue;
    seed = (seed * 48271) % 2147483647;
    const light = glare * Math.exp(-2 * ((x - yaw / 50) ** 2 + y ** 2)) + noise * (seed / 2147483647 - 0.5);
    for (let channel = 0; channel < 3; channel++) {
      data[4 * pixel + channel] = photo.data[4 * (row * photo.width + column) + channel]! * (1 - glare / 400) + light;
    }
  }
  return { data: smear ? smeared(data, smear) : data, width: WIDTH, height: HEIGHT };
}

/** How far along its ray a hit lies, and how far across the sheet. Both are NaN for a miss. */
type Hit = [along: number, across: number];

function hitCylinder(ox: number, oz: number, dx: number, dz: number, radius: number): Hit {
  const a = dx * dx + dz * dz;
  const b = ox * dx + (oz - radius) * dz;
  const t = (-b - Math.sqrt(b * b - a * (ox * ox + oz * oz - 2 * oz * radius))) / a;
  return [t, radius * Math.atan2(ox + t * dx, radius - oz - t * dz)];
}

function hitFold(ox: number, oz: number, dx: number, dz: number, degrees: number): Hit {
  const slope = Math.tan((degrees * Math.PI) / 180);
  for (const side of [1, -1]) {
    const approach = dz - side * slope * dx;
    const t = (side * slope * ox - oz) / approach;
    if (approach > 0 && side * (ox + t * dx) >= 0) return [t, (ox + t * dx) * Math.hypot(1, slope)];
  }
  return [NaN, NaN];
}

function smeared(data: Uint8ClampedArray, length: number): Uint8ClampedArray {
  return data.map((_, i) => {
    let sum = 0;
    for (let step = 0; step < length; step++) sum += data[i + 4 * (step - (length >> 1))] ?? 0;
    return sum / length;
  });
}

function rotate(vector: Vector, i: 0 | 1, j: 1 | 2, degrees: number): Vector {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const result: Vector = [...vector];
  result[i] = vector[i] * cos + vector[j] * sin;
  result[j] = vector[j] * cos - vector[i] * sin;
  return result;
}

/** Ways to hold a print, as a function of how far it is swung. */
export const HOLDS: Record<string, (yaw: number) => Hold> = {
  swung: (yaw) => ({ yaw }),
  tilted: (yaw) => ({ yaw, pitch: Math.abs(yaw) / 2, roll: yaw / 3, shift: -yaw / 60, focalLength: 250 }),
  glossy: (yaw) => ({ yaw, pitch: -yaw / 3, shift: yaw / 60, focalLength: 280, glare: 110, noise: 25 }),
  blurred: (yaw) => ({ yaw, pitch: 15, focalLength: 250, smear: 9 }),
  creased: (yaw) => ({ yaw, crease: 25 }),
  folded: (yaw) => ({ yaw, crease: 25, across: true }),
  bent: (yaw) => ({ yaw, radius: 2 }),
  rolled: (yaw) => ({ yaw, radius: 1.2 }),
};
