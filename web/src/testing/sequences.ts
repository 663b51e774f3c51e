// Feeds photos to the built capture loop and the real model, one frame at a time, with no clock to miss.
import type * as Camera from "../camera/index.js";
import { HOLDS, print } from "./print.js";

export type Outcome = "passed" | "refused" | "unprompted";

const ENTRY = "/sdk/camera/index.js";
const MAX_FRONTAL_FRAMES = 4;

export const importCamera = () => import(ENTRY) as Promise<typeof Camera>;

/** Shows the photo at `frontal` until the turn is asked for, and then each of `turned` once. */
export async function attempt(frontal: string, turned: string[]): Promise<Outcome> {
  return play(await decode(frontal), await Promise.all(turned.map(decode)));
}

export async function printAttempt(url: string, hold: string, angles: number[]): Promise<Outcome> {
  const { defaultEmbedder } = await importCamera();
  const frame = await decode(url);
  const [face, another] = await defaultEmbedder().detect(frame);
  if (!face || another) return "unprompted";
  const held = (angle: number) => print({ frame, face }, HOLDS[hold]!(angle));
  return play(held(0), angles.map(held));
}

async function play(frontal: Camera.Frame, turned: Camera.Frame[]): Promise<Outcome> {
  const { capture, defaultEmbedder, headTurn } = await importCamera();
  const end = new Error("no more frames");
  let queue = Array<Camera.Frame>(MAX_FRONTAL_FRAMES).fill(frontal);
  let prompted = false;
  try {
    await capture({
      embedder: defaultEmbedder(),
      samples: 1,
      timeoutMs: Infinity,
      async frames() {
        const frame = queue.shift();
        if (!frame) throw end;
        // Without a sensor's noise, a slow machine would show one picture long enough to pass for a frozen camera.
        frame.data[0]! ^= 1;
        return frame;
      },
      liveness(...start) {
        [queue, prompted] = [turned, true];
        return headTurn(...start);
      },
    });
    return "passed";
  } catch (error) {
    if (error !== end) throw error;
    return prompted ? "refused" : "unprompted";
  }
}

async function decode(url: string): Promise<Camera.Frame> {
  const bitmap = await createImageBitmap(await (await fetch(url)).blob());
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d")!;
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height);
}
