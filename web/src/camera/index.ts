export { capture, type CaptureOptions, type CaptureStatus } from "./capture.js";
export type * from "./embedder.js";
export * from "./faceapi/embedder.js";
export type { Hint } from "./guidance.js";
export { headTurn } from "./headturn.js";
export type { Liveness, LivenessStep, View } from "./liveness.js";
export * from "./onnx/embedder.js";
export * from "./selftest.js";
export * from "./webcam.js";
