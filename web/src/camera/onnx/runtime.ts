// The only module that imports onnxruntime. A page reaches it by import() alone, so that it stays out of the main bundle.
import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";
import { FaceveilError } from "../../client/errors.js";
import type { Bytes } from "../download.js";

/** A network with one input. */
export interface Session {
  /** As far as the file declares it. A name stands for any size. */
  inputShape: readonly (number | string)[];
  /** Returns the outputs by name, in the file's order. */
  run(values: Float32Array, shape: number[]): Promise<Map<string, Float32Array>>;
}

let busy: Promise<unknown> = Promise.resolve();

/** onnxruntime holds its place on one stack across awaits, so two calls must not be under way at once. */
function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = busy.then(work);
  busy = result.catch(() => {});
  return result;
}

export function start(wasm: Bytes): void {
  // Threads would need cross-origin isolation.
  Object.assign(env.wasm, { wasmBinary: wasm, numThreads: 1 });
  env.logLevel = "fatal";
}

export async function open(model: Uint8Array): Promise<Session> {
  const session = await inTurn(() =>
    InferenceSession.create(model, {
      logSeverityLevel: 4,
      // Quantised weights are then expanded once, and not at each run.
      extra: { session: { disable_quant_qdq: "1" } },
    }),
  ).catch((cause: unknown) => {
    throw new FaceveilError("model_faulty", `onnxruntime cannot run the model: ${String(cause)}`, { cause });
  });
  const [input] = session.inputMetadata;
  return {
    inputShape: input?.isTensor ? input.shape : [],
    async run(values, shape) {
      const outputs = await inTurn(() => session.run({ [input!.name]: new Tensor(values, shape) }));
      return new Map(session.outputNames.map((name) => [name, outputs[name]!.data as Float32Array]));
    },
  };
}
