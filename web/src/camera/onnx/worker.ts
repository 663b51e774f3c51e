// The entry point of the Web Worker.
import { expose } from "comlink";
import { requireWasmAllowed } from "../../client/csp.js";
import { createEngine } from "./engine.js";
import "./errors.js";

// A worker is under the CSP that its own script was served with.
expose({ ...createEngine(), requireWasmAllowed });
