// The entry point of the Web Worker.
import { expose } from "comlink";
import { requireWasmAllowed } from "../../client/csp.js";
import { handOver } from "./handover.js";
import { createEngine } from "./engine.js";
import "./errors.js";

const engine = createEngine();

expose({
  ...engine,
  unpack: async (body: Blob) => handOver(await engine.unpack(body)),
  // A worker is under the CSP that its own script was served with.
  requireWasmAllowed,
});
