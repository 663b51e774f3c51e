// Runs whole captures with the real model on a simulated clock, so that each figure is the same on any machine.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import sharp from "sharp";
import { vi } from "vitest";
import { captureSamples } from "../camera/capture.js";
import { isMove } from "../camera/challenge/moves.js";
import { Tries } from "../camera/challenge/tries.js";
import type { Embedder, Frame } from "../camera/embedder.js";
import { NETWORK_PIXELS } from "../camera/onnx/files.js";
import { createEngine } from "../camera/onnx/engine.js";
import { FaceveilError } from "../client/errors.js";
import { type Actor, type Position, seeded, stillName } from "../testing/head.js";
import { detectorWeights, networkWeights } from "../weights/weights.js";
import { fingerprint, remembered } from "./memory.js";

const { FACEVEIL_DATA = "", FACEVEIL_MODELS } = process.env;
export const AVAILABLE = Boolean(FACEVEIL_DATA && FACEVEIL_MODELS);
export const TRIES = 200;
export const SITTINGS = Array.from(
  { length: 20 },
  (_, i) => `person${String((i >> 1) + 1).padStart(2, "0")}-${"ab"[i % 2]}`,
);

/** What the clock is charged, from Chromium on two cores. The second look stands for the test for depth too. */
const COST_MS = { frame: 25, secondLook: 50, embed: 65 };
/** A picture comes with this many draws of noise in turn, so that the work on each can be remembered. */
const NOISE_DRAWS = 3;

export interface Camera {
  fps: number;
  light: number;
  /** The standard deviation, in levels of brightness. */
  noise: number;
}

export const GOOD_CAMERA: Camera = { fps: 30, light: 1, noise: 2 };
export const DIM_CAMERA: Camera = { fps: 15, light: 0.4, noise: 5 };

export interface Outcome {
  /** `passed`, or else the error's hint or code. */
  result: string;
  ms: number;
  prompted: boolean;
  /** How many moves were accepted. */
  moves: number;
}

/** What the camera sees of an actor. */
export type Scene = (position: Position) => Promise<Frame>;

export const loadModel = remembered(
  () => "",
  async () => {
    const engine = createEngine();
    const runtime = readFileSync("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm");
    await engine.openDetector(new Uint8Array(runtime), new Uint8Array(await detectorWeights()));
    await engine.openNetwork(new Uint8Array(await networkWeights()), NETWORK_PIXELS);
    return {
      detect: remembered(fingerprint, engine.detect),
      embed: remembered((frame, face) => fingerprint(frame) + face.join(), engine.embed),
    };
  },
);

export function archived(archive: string, ...command: [list: "t"] | [extract: "xO", name: string]): Buffer {
  const [mode, ...names] = command;
  return execFileSync("tar", [`${mode}f`, resolve("..", FACEVEIL_DATA, archive), ...names]);
}

export async function decode(file: Buffer, ...size: [] | [width: number, height: number]): Promise<Frame> {
  const { data, info } = await sharp(file)
    .resize(...(size as [number, number]))
    .ensureAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { data: new Uint8ClampedArray(data), width: info.width, height: info.height };
}

const still = remembered(
  (name) => name,
  (name: string) =>
    decode(archived(name.startsWith("poses") ? "head-poses.tar" : "head-tilts.tar", "xO", name), 640, 480),
  32,
);

export const stillsOf = (sitting: string) => (position: Position) => still(stillName(sitting, position));

const filmed = remembered(
  (frame, { light, noise }, draw) => [fingerprint(frame), light, noise, draw].join(),
  (frame: Frame, { light, noise }: Camera, draw: number): Frame => {
    const random = seeded(Number(fingerprint(frame)) + draw);
    const data = frame.data.slice();
    for (let i = 0; i < data.length; i += 4) {
      const grain = 2 * noise * (random() + random() + random() - 1.5);
      for (let j = i; j < i + 3; j++) data[j] = light * data[j]! + grain;
    }
    return { ...frame, data };
  },
  128,
);

class Uncounted extends Tries {
  override wait = async () => 0;
  override begin = async () => {};
  override pass = async () => {};
}

/** One sign-in's capture, with the default limit of 30 s. The seed decides what is asked. */
export async function attempt(seed: number, actor: Actor, scene: Scene, camera: Camera): Promise<Outcome> {
  const model = await loadModel();
  const random = seeded(seed);
  let [now, shot, prompted, moves, last] = [0, 0, false, 0, ""];
  vi.stubGlobal("performance", Object.assign(Object.create(null), { now: () => now, timeOrigin: 0 }));
  vi.stubGlobal("crypto", { getRandomValues: (words: Uint32Array) => words.fill(2 ** 32 * random()) });
  const embedder: Embedder = {
    model: "sface",
    sameFaceCosine: 0.4,
    load: async () => {},
    detect(frame) {
      now += frame.width === frame.height ? COST_MS.secondLook : COST_MS.frame;
      return model.detect(frame);
    },
    embed(frame, face) {
      now += COST_MS.embed;
      return model.embed(frame, face);
    },
  };
  let shown = -1;
  const frames = async () => {
    shown = Math.max(shown + 1, Math.floor((now * camera.fps) / 1000));
    const at = (1000 * shown) / camera.fps;
    now = Math.max(now, at);
    return filmed(await scene(actor.position(at)), camera, shot++ % NOISE_DRAWS);
  };
  const onStatus = ({ state }: { state: string }) => {
    prompted ||= isMove(state);
    if (state === "move_done" && last !== state) moves++;
    last = state;
    actor.hear(state, now);
  };
  try {
    await captureSamples({ frames, embedder, samples: 3, onStatus }, new Uncounted());
    return { result: "passed", ms: now, prompted, moves };
  } catch (error) {
    if (!(error instanceof FaceveilError)) throw error;
    return { result: error.hint ?? error.code, ms: now, prompted, moves };
  } finally {
    vi.unstubAllGlobals();
  }
}

/** Spreads the tries evenly over the sittings. */
export async function overSittings<Result>(
  tries: number,
  run: (sitting: string, seed: number) => Promise<Result>,
): Promise<Result[]> {
  const results = [];
  for (let i = 0; i < tries; i++) results.push(await run(SITTINGS[Math.floor((i * SITTINGS.length) / tries)]!, i));
  return results;
}
