// The browser's side of the widget's end-to-end tests: it mounts the built element, and records what it does.
import type { Embedder, Frame } from "../camera/index.js";
import type { FaceLogin } from "../element/index.js";
import { type Avatar, avatarFace, drawAvatar, findAvatar } from "./avatar.js";
import { importCamera } from "./sequences.js";

export { attempt, printAttempt } from "./sequences.js";

export const events: { type: string; at: number; detail: object }[] = [];
const streams: MediaStream[] = [];

/** What the drawn camera shows, and whom the drawn embedder takes it for. */
export const scene = { person: 1, light: 1, avatars: [{ yaw: 0, x: 320, scale: 1 }] as Avatar[], obeys: true };

export let element: FaceLogin;

let openStream = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (navigator.mediaDevices) {
  navigator.mediaDevices.getUserMedia = async (constraints) => {
    const stream = await openStream(constraints);
    streams.push(stream);
    return stream;
  };
}

export const cameras = () => ({ opened: streams.length, running: streams.filter((stream) => stream.active).length });

export const states = () => events.flatMap(({ detail }) => ("state" in detail ? [detail.state] : []));

export const part = (name: string) => element.shadowRoot!.querySelector<HTMLElement>(`[part~=${name}]`)!;

/** Replaces any element on the page. The properties are set before the element's module has loaded, the first time. */
export async function mount(properties: Partial<FaceLogin> = {}): Promise<void> {
  element = document.createElement("face-login");
  Object.assign(element, {
    server: "/api",
    getGrant: async () => (await fetch(`/grant?${new URLSearchParams({ user: element.user ?? "" })}`)).text(),
    getNonce: () => crypto.randomUUID(),
    ...properties,
  });
  for (const type of ["status", "enrolled", "signed-in", "error"] as const) {
    element.addEventListener(type, ({ detail }) => events.push({ type, at: performance.now(), detail }));
  }
  document.body.replaceChildren(element);
  document.documentElement.style.colorScheme = "light dark";
  document.body.style.cssText =
    "font-family: system-ui, sans-serif; margin: 16px; display: flex; justify-content: center";
  const entry = "/sdk/element/index.js";
  await import(entry);
}

/** Runs one ceremony, and returns the state in which it ended. */
export async function run(properties: Partial<FaceLogin> = {}): Promise<string> {
  Object.assign(element, properties);
  events.length = 0;
  await element.start();
  return element.state;
}

function newCanvas(): CanvasRenderingContext2D {
  return Object.assign(document.createElement("canvas"), { width: 640, height: 480 }).getContext("2d")!;
}

function drawScene(context: CanvasRenderingContext2D): void {
  context.fillStyle = "#cfd8f5";
  context.fillRect(0, 0, 640, 480);
  for (const avatar of scene.avatars) drawAvatar(context, avatar);
  context.fillStyle = `rgb(0 0 0 / ${1 - scene.light})`;
  context.fillRect(0, 0, 640, 480);
}

export function drawnFrame(): Frame {
  const context = newCanvas();
  drawScene(context);
  return context.getImageData(0, 0, 640, 480);
}

/** Puts a drawing of `scene` in the camera's place. `before` may delay the camera or refuse it. */
export function useDrawnCamera(before?: () => Promise<void>): void {
  openStream = async () => {
    await before?.();
    const context = newCanvas();
    const stream = context.canvas.captureStream();
    const draw = () => {
      const [first] = scene.avatars;
      if (first && scene.obeys) first.yaw = { turn_left: 35, turn_right: -35 }[element.state as string] ?? 0;
      drawScene(context);
      if (stream.active) setTimeout(draw, 50);
    };
    draw();
    return stream;
  };
}

/** A model that reads `scene` in place of the frame. */
export const drawnEmbedder: Embedder = {
  model: "sface",
  sameFaceCosine: 0.9,
  load: async () => {},
  // Square pictures are not the camera's, but crops made by the liveness check or the self-test.
  detect: async (frame) => (frame.width === frame.height ? [findAvatar(frame)] : scene.avatars.map(avatarFace)),
  async embed(frame: Frame) {
    const seed = frame.width === frame.height ? frame.data[0]! : scene.person;
    return Float32Array.from({ length: 128 }, (_, i) => Math.sin(seed * (i + 1) ** 2));
  },
};

/** What the real model saw in the last ceremony that `watched` was mounted for. */
export const seen = { samples: [] as number[][], lastFrameAt: 0 };

/** The default embedder and liveness check, unchanged, but reporting to `seen`. */
export async function watched(): Promise<Partial<FaceLogin>> {
  const { defaultEmbedder, headTurn } = await importCamera();
  const model = defaultEmbedder();
  const embedded: number[][] = [];
  return {
    embedder: {
      ...model,
      detect(frame) {
        seen.lastFrameAt = performance.now();
        return model.detect(frame);
      },
      async embed(frame, face) {
        const embedding = await model.embed(frame, face);
        embedded.push([...embedding]);
        return embedding;
      },
    },
    liveness(...start) {
      seen.samples = embedded.slice(-3);
      return headTurn(...start);
    },
  };
}
