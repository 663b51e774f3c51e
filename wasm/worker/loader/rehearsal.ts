// V8 compiles each function when it first runs, and Go fills its caches likewise. That would cost an isolate's first
// requests many times their own work. At the top level it is charged to the Worker's start-up instead, so a
// recording of the usual requests is played there, under made-up settings, to what then becomes the first instance.
import { type Imports, Instance } from "./instance.js";
import type { Spare } from "./pool.js";
import recording from "./recording.json";

export interface Rehearsal {
  /** That of each reply. */
  statuses: number[];
  /** It is missing after a failure, which costs only speed. */
  spare?: Spare;
}

/** The top level has no I/O, so all of this ends before any request begins. */
export async function rehearse(): Promise<Rehearsal> {
  const statuses: number[] = [];
  // A bundler may put off a module until a request imports it. That request would only pay more.
  if (!atTopLevel()) return { statuses };
  let seconds: number | undefined = 0;
  let results: string[] = [];
  const query = { bind: () => query, raw: async () => JSON.parse(results.shift()!) as unknown };
  const bindings = { DB: { prepare: () => query }, RATE_LIMITER: { limit: async () => ({ success: true }) } };
  try {
    const instance = new Instance(
      { ...recording.variables, ...bindings },
      standIns(() => seconds),
    );
    for (const step of recording.steps) {
      [seconds, results] = [step.seconds, [...step.results]];
      const chunks = [new TextEncoder().encode(step.body)];
      const request = { method: step.method, url: step.url, headers: new Headers(step.headers) };
      const body = { length: step.body.length, buffered: () => chunks.pop(), more: async () => undefined };
      const [, { status }] = await instance.serve(request, body, { write() {} });
      statuses.push(status!);
    }
    return { statuses, spare: await instance.release() };
  } catch {
    return { statuses };
  } finally {
    seconds = undefined;
  }
}

function atTopLevel(): boolean {
  try {
    clearTimeout(setTimeout(() => {}));
    return false;
  } catch {
    return true;
  }
}

/** The top level has neither a clock nor secure random numbers. These act only while `seconds` gives a time. */
function standIns(seconds: () => number | undefined) {
  return (real: Imports, memory: () => DataView): Imports => {
    const imports: Imports = {
      // Go's crypto/rand keeps no state, so each later secret and nonce comes straight from crypto.getRandomValues.
      // Only the runtime's seed outlasts the rehearsal. It spreads D1's retries and hashes maps, to none of which
      // a stranger can add a key.
      "runtime.getRandomData"(stack) {
        const view = memory();
        const [start, length] = [view.getUint32(stack + 8, true), view.getUint32(stack + 16, true)];
        for (let i = 0; i < length; i++) view.setUint8(start + i, Math.random() * 256);
      },
      // Go takes a clock that stands at zero for a fault.
      "runtime.nanotime1": (stack) => memory().setBigInt64(stack + 8, 1n, true),
      "runtime.walltime"(stack) {
        memory().setBigInt64(stack + 8, BigInt(seconds()!), true);
        memory().setInt32(stack + 16, 0, true);
      },
    };
    for (const [name, standIn] of Object.entries(imports)) {
      imports[name] = (stack) => (seconds() === undefined ? real[name]! : standIn)(stack);
    }
    return imports;
  };
}
