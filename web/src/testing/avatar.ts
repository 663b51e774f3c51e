// A drawn head that can turn and tilt, for tests and screenshots that must show no real person.
import type { Face, Frame, Point } from "../camera/embedder.js";
import { centroid } from "../camera/geometry.js";

export interface Avatar {
  /** In degrees, positive to the avatar's left. */
  yaw: number;
  /** In degrees, positive upwards. */
  pitch?: number;
  x: number;
  scale: number;
}

const CENTER_Y = 235;
/** At several depths, which no sheet could imitate. */
const FRECKLES = [
  [10, 14, 96],
  [12, 28, 104],
  [28, 16, 56],
  [38, 30, 48],
  [30, 46, 56],
] as const;

/** Takes a point of the head, with z towards the camera, to the picture. */
function projection({ yaw, pitch = 0, x: centerX, scale }: Avatar) {
  const turned = (along: number, z: number, degrees: number) =>
    scale * (along * Math.cos((degrees * Math.PI) / 180) + z * Math.sin((degrees * Math.PI) / 180));
  return (x: number, y: number, z: number): Point => [centerX + turned(x, z, yaw), CENTER_Y + turned(y, z, -pitch)];
}

export function avatarFace(avatar: Avatar): Face {
  const at = projection(avatar);
  return [at(-42, -10, 62), at(42, -10, 62), at(0, 38, 100), at(-34, 78, 62), at(34, 78, 62)];
}

export function drawAvatar(context: CanvasRenderingContext2D, avatar: Avatar): void {
  const at = projection(avatar);
  const { scale } = avatar;
  const oval = (color: string, [x, y]: Point, width: number, height: number) => {
    context.fillStyle = color;
    context.beginPath();
    context.ellipse(x, y, width * scale, height * scale, 0, 0, 2 * Math.PI);
    context.fill();
  };
  const curve = (color: string, width: number, from: Point, via: Point, to: Point) => {
    Object.assign(context, { strokeStyle: color, lineWidth: width * scale, lineCap: "round" });
    context.beginPath();
    context.moveTo(...from);
    context.quadraticCurveTo(...via, ...to);
    context.stroke();
  };
  const [hair, skin, shade] = ["#35284a", "#e3a982", "#c6865f"];
  oval(hair, at(0, -8, -12), 142, 158);
  oval("#4646d8", at(0, 290, 0), 200, 118);
  oval(shade, at(0, 150, 0), 46, 62);
  oval(skin, at(0, 12, 14), 108, 130);
  oval(hair, at(-34, -98, 20), 80, 44);
  oval(hair, at(62, -88, 14), 50, 44);
  for (const side of [-1, 1]) {
    oval("#df9678", at(side * 62, 42, 44), 19, 13);
    oval("#fff", at(side * 42, -10, 62), 17, 11);
    oval(hair, at(side * 42, -10, 64), 9, 10);
    curve(hair, 6, at(side * 24, -35, 68), at(side * 44, -46, 66), at(side * 62, -33, 54));
    for (const [x, y, z] of FRECKLES) oval("#b06f4a", at(side * x, y, z), 3.5, 3.5);
  }
  curve(shade, 6, at(0, 0, 74), at(0, 30, 96), at(0, 38, 100));
  curve(shade, 6, at(-14, 44, 80), at(0, 54, 104), at(14, 44, 80));
  oval("#d9785f", at(0, 38, 100), 8, 7);
  curve("#a3454f", 8, at(-34, 78, 62), at(0, 100, 80), at(34, 78, 62));
}

/** Finds the one avatar in a picture by the colours of its eyes, nose and mouth. */
export function findAvatar({ data, width }: Frame): Face {
  const near = (index: number, value: number) => Math.abs(data[index]! - value) < 12;
  const pixelsOf = (red: number, green: number, blue: number) => {
    const points: Point[] = [];
    for (let i = 0; i < data.length / 4; i++) {
      if (near(4 * i, red) && near(4 * i + 1, green) && near(4 * i + 2, blue))
        points.push([i % width, Math.floor(i / width)]);
    }
    return points.sort((a, b) => a[0] - b[0]);
  };
  const [eyes, mouth] = [pixelsOf(255, 255, 255), pixelsOf(0xa3, 0x45, 0x4f)];
  const [middle] = centroid(eyes);
  const eye = (side: number) => centroid(eyes.filter(([x]) => side * (x - middle) > 0));
  return [eye(-1), eye(1), centroid(pixelsOf(0xd9, 0x78, 0x5f)), mouth[0]!, mouth.at(-1)!];
}
