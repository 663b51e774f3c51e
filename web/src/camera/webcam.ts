import { unlessAborted } from "../client/abort.js";
import { FaceveilError } from "../client/errors.js";
import { type Frame, MAX_FRAME_SIDE } from "./embedder.js";

/** Gives the newest frame each time that it is called. */
export type FrameSource = () => Promise<Frame>;

const FIRST_FRAME_MS = 20_000;
/** After so long without a new frame the last one is given again, so that a slow camera holds nothing up. */
const STALL_MS = 120;
/** For a video that announces no frames, as a hidden one may not. */
const POLL_MS = 60;
/** Browsers that only blur a canvas's fingerprint change a value by less. */
const MAX_PIXEL_ERROR = 8;

const ERROR_CODES: Record<string, string> = {
  NotAllowedError: "camera_denied",
  SecurityError: "camera_denied",
  NotFoundError: "camera_missing",
  OverconstrainedError: "camera_missing",
  NotSupportedError: "camera_missing",
};

/** Shows the front camera in `video`. The camera stops when `signal` aborts, even if it is granted only afterwards. */
export async function openWebcam(video: HTMLVideoElement, signal: AbortSignal): Promise<FrameSource> {
  signal.throwIfAborted();
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true })!;
  requireTruePixels(context);
  const stream = await requestStream();
  const stop = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener("abort", () => {
    stop();
    video.srcObject = null;
  });
  Object.assign(video, { muted: true, playsInline: true, srcObject: stream });
  await unlessAborted(video.play(), AbortSignal.timeout(FIRST_FRAME_MS)).catch((cause: unknown) => {
    signal.throwIfAborted();
    throw new FaceveilError("camera_busy", "the camera gave no picture", { cause });
  });

  const nextFrame = pace(video, signal);
  return async () => {
    await nextFrame();
    signal.throwIfAborted();
    if (!stream.active) throw new FaceveilError("camera_missing", "the camera was disconnected");
    // Read each time, since a phone that is rotated swaps the sides.
    const scale = Math.min(1, MAX_FRAME_SIDE / Math.max(video.videoWidth, video.videoHeight));
    const [width, height] = [Math.round(video.videoWidth * scale), Math.round(video.videoHeight * scale)];
    // Setting the size makes a new picture, even if the size is the same.
    const { canvas } = context;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.drawImage(video, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  };
}

/** Returns a function that waits for a frame which it has not yet let through. It always gives the page a turn. */
function pace(video: HTMLVideoElement, signal: AbortSignal): () => Promise<void> {
  let [unread, patience, wake] = [false, POLL_MS, () => {}];
  const onFrame = () => {
    [unread, patience] = [true, STALL_MS];
    wake();
    if (!signal.aborted) video.requestVideoFrameCallback(onFrame);
  };
  // Firefox has had this only since 132.
  video.requestVideoFrameCallback?.(onFrame);
  return async () => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((wake = resolve), unread ? 0 : patience)));
    clearTimeout(timer);
    unread = false;
  };
}

/** Against fingerprinting, some browsers answer with noise or with white. A model would see no face in that. */
function requireTruePixels(context: CanvasRenderingContext2D): void {
  const drawn = context.createImageData(16, 16);
  drawn.data.forEach((_, i) => (drawn.data[i] = i % 4 === 3 ? 255 : (37 * i) % 251));
  context.putImageData(drawn, 0, 0);
  const read = context.getImageData(0, 0, drawn.width, drawn.height);
  if (read.data.some((value, i) => Math.abs(value - drawn.data[i]!) > MAX_PIXEL_ERROR)) {
    throw new FaceveilError("canvas_blocked", "the browser gives false pixels from a canvas, to resist fingerprinting");
  }
}

async function requestStream(): Promise<MediaStream> {
  if (!isSecureContext) throw new FaceveilError("insecure_context", "the camera needs HTTPS, or localhost");
  if (!navigator.mediaDevices)
    throw new FaceveilError("unsupported_browser", "this browser gives no access to a camera");
  try {
    return await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 640, height: 480 } });
  } catch (cause) {
    const { name } = cause as DOMException;
    throw new FaceveilError(ERROR_CODES[name] ?? "camera_busy", `the camera did not start: ${name}`, { cause });
  }
}
