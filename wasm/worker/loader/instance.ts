import { createGo } from "../worker.js";
import module from "../worker.wasm";
import type { Body } from "./body.js";
import type { JobLog } from "./log.js";
import { Unavailable } from "./unavailable.js";

/** Go ends each job with one of these calls. */
interface Job<Result extends unknown[]> {
  done(...result: Result): void;
  fail(message: string): void;
}

type Reply = [status: number, headers: string, body: Uint8Array<ArrayBuffer>];

/** What main.go exports. */
interface Binding {
  serve(job: Job<Reply> & Body & { method: string; url: string; headers: string }): void;
  expire(job: Job<[]>): void;
}

// A timer belongs to the request that set it, and an instance outlives that. Only Go's scavenger wants one.
const noTimers = { setTimeout: () => 0, clearTimeout: () => {} };
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function newGo(env: object, binding: object, log: (line: string) => void) {
  // This is all that Go sees of JavaScript. It has no fetch.
  const builtins = { Array, Date, JSON, Object, Promise, String, TextDecoder, TextEncoder, Uint8Array };
  return createGo({ ...builtins, console, crypto, performance, sleep, log, context: { env, binding } }, noTimers);
}

/**
 * Boots an instance and drops it. V8 compiles each function when it first runs, and at the top level that is charged
 * to the Worker's start-up instead of to a request. The top level has no random numbers, so this one must never serve.
 */
export function rehearse(): void {
  const go = newGo({}, {}, () => {});
  const gojs = {
    ...go.importObject.gojs,
    "runtime.getRandomData": () => {},
    // The clock there stands at zero, which Go takes for a fault. A result goes one word above the stack pointer.
    "runtime.nanotime1": (stack: number) => new DataView(memory.buffer).setBigInt64(stack + 8, 1n, true),
  };
  const instance = new WebAssembly.Instance(module, { gojs });
  const memory: WebAssembly.Memory = instance.exports.mem as WebAssembly.Memory;
  void go.run(instance);
}

/** One running copy of the Go program, bound to the env it started with. */
export class Instance {
  jobs = 0;
  crashed = false;
  readonly #binding = {} as Binding;
  readonly #memory: WebAssembly.Memory;
  #log: JobLog | undefined;
  #abort: (error: unknown) => void = () => {};

  constructor(readonly env: object) {
    const go = newGo(env, this.#binding, (line) => this.#log?.write(line));
    this.#guard(go as typeof go & { _resume(): void });
    const instance = new WebAssembly.Instance(module, go.importObject);
    this.#memory = instance.exports.mem as WebAssembly.Memory;
    go.run(instance).catch((error) => this.#crash(error));
  }

  get bytes(): number {
    return this.#memory.buffer.byteLength;
  }

  async serve(request: Request, body: Body, log: JobLog): Promise<Response> {
    let headers = "";
    for (const [name, value] of request.headers) headers += `${name}\n${value}\n`;
    const [status, lines, bytes] = await this.#run<Reply>(log, (job) =>
      this.#binding.serve({ ...job, ...body, method: request.method, url: request.url, headers }),
    );
    const fields = lines.split("\n");
    const pairs: [string, string][] = [];
    for (let i = 0; i + 1 < fields.length; i += 2) pairs.push([fields[i]!, fields[i + 1]!]);
    return new Response(bytes.length > 0 ? bytes : null, { status, headers: pairs });
  }

  async expire(log: JobLog): Promise<void> {
    await this.#run<[]>(log, (job) => this.#binding.expire(job));
  }

  #run<Result extends unknown[]>(log: JobLog, start: (job: Job<Result>) => void): Promise<Result> {
    this.jobs++;
    this.#log = log;
    return new Promise((resolve, reject) => {
      this.#abort = reject;
      start({ done: (...result) => resolve(result), fail: (message) => reject(new Unavailable(message)) });
    });
  }

  // Every entry into Go passes through _resume. After a panic or a trap, its stacks must never run again.
  #guard(go: { _resume(): void; exited?: boolean }): void {
    const resume = go._resume.bind(go);
    go._resume = () => {
      if (this.crashed) return;
      try {
        resume();
        if (go.exited) throw new Error("the Go program exited");
      } catch (error) {
        this.#crash(error);
      }
    };
  }

  #crash(error: unknown): void {
    this.crashed = true;
    this.#abort(error);
  }
}
