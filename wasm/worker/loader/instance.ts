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

type Log = Pick<JobLog, "write">;

interface Head {
  method: string;
  url: string;
  headers: Pick<Headers, "get">;
}

type Reply = [status: number, headers: string, body: Uint8Array<ArrayBuffer>];

/** What main.go exports. */
interface Binding {
  serve(job: Job<Reply> & Body & { method: string; url: string; headers: string }): void;
  expire(job: Job<[]>): void;
  release(job: Job<[]>): void;
}

/** All that the server reads. Go puts them in a map, whose keys a stranger must not choose: see rehearsal.ts. */
const readHeaders = ["authorization", "cf-connecting-ip", "origin"];

// A timer belongs to the request that set it, and an instance outlives that. Only Go's scavenger wants one.
const noTimers = { setTimeout: () => 0, clearTimeout: () => {} };
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** What Go's runtime imports. Arguments and results lie above the stack pointer. */
export type Imports = Record<string, (stack: number) => void>;

/** One running copy of the Go program, bound to one env at a time. */
export class Instance {
  jobs = 0;
  crashed = false;
  readonly #context: { env: object; binding: Binding };
  readonly #wasm: WebAssembly.Instance;
  #log: Log | undefined;
  #abort: (error: unknown) => void = () => {};

  constructor(env: object, standIns?: (real: Imports, memory: () => DataView) => Imports) {
    this.#context = { env, binding: {} as Binding };
    // This is all that Go sees of JavaScript. It has no fetch.
    const builtins = { Array, Date, JSON, Object, Promise, String, TextDecoder, TextEncoder, Uint8Array };
    const log = (line: string) => this.#log?.write(line);
    const go = createGo({ ...builtins, console, crypto, performance, sleep, log, context: this.#context }, noTimers);
    this.#guard(go as typeof go & { _resume(): void });
    const real = go.importObject.gojs as Imports;
    const gojs = { ...real, ...standIns?.(real, () => new DataView(this.#memory)) };
    this.#wasm = new WebAssembly.Instance(module, { gojs });
    go.run(this.#wasm).catch((error) => this.#crash(error));
  }

  /** Drops the server of its env. It returns the one way to give it another, which the next job will open. */
  async release(): Promise<(env: object) => this> {
    await this.#run<[]>({ write() {} }, (job) => this.#context.binding.release(job));
    this.jobs = 0;
    return (env) => {
      this.#context.env = env;
      return this;
    };
  }

  get env(): object {
    return this.#context.env;
  }

  get bytes(): number {
    return this.#memory.byteLength;
  }

  get #memory(): ArrayBuffer {
    return (this.#wasm.exports.mem as WebAssembly.Memory).buffer;
  }

  /** It takes and gives plain values, since the top level may not make a Request or a Response with a body. */
  async serve(request: Head, body: Body, log: Log): Promise<[body: Uint8Array<ArrayBuffer> | null, ResponseInit]> {
    let headers = "";
    for (const name of readHeaders) {
      const value = request.headers.get(name);
      if (value !== null) headers += `${name}\n${value}\n`;
    }
    const [status, lines, bytes] = await this.#run<Reply>(log, (job) =>
      this.#context.binding.serve({ ...job, ...body, method: request.method, url: request.url, headers }),
    );
    const fields = lines.split("\n");
    const pairs: [string, string][] = [];
    for (let i = 0; i + 1 < fields.length; i += 2) pairs.push([fields[i]!, fields[i + 1]!]);
    return [bytes.length > 0 ? bytes : null, { status, headers: pairs }];
  }

  async expire(log: Log): Promise<void> {
    await this.#run<[]>(log, (job) => this.#context.binding.expire(job));
  }

  #run<Result extends unknown[]>(log: Log, start: (job: Job<Result>) => void): Promise<Result> {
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
