import { createGo } from "#loader/faceveil";
import { type ErrorCode, FaceveilError } from "./errors.js";

type Command =
  | "open"
  | "checkRenewal"
  | "enroll"
  | "enrollBinary"
  | "encode"
  | "credentialId"
  | "enrollBytes"
  | "signInBytes"
  | "templateKey"
  | "schedule"
  | "encryptedText"
  | "newHandle"
  | "checkHandle"
  | "draftKey"
  | "passkeyKeys"
  | "completeKey"
  | "modelOf";
type Argument = string | Uint8Array | Float32Array;

/** The exports of wasm/browser, which describes how values cross. */
type Exports = Record<Command, () => number> & {
  mem: WebAssembly.Memory;
  bufferAddress(): number;
  bufferSize(): number;
  push(size: number): void;
  protect(dim: number): number;
  checkOnePerson(link: number): number;
  match(): number;
};

/** One running copy of the Go module. It serves one key, and is wiped as a whole. */
export class Instance {
  #exports: Exports | undefined;
  readonly #address: number;
  readonly #size: number;
  readonly #decoder = new TextDecoder();

  static async start(module: WebAssembly.Module): Promise<Instance> {
    // The module works only while it is called. Its one timer, the scavenger's, must not wake a wiped instance.
    const noTimers = { setTimeout: () => 0, clearTimeout: () => {} };
    const go = createGo({ crypto, performance, TextEncoder, TextDecoder }, noTimers);
    const instance = await WebAssembly.instantiate(module, go.importObject);
    void go.run(instance);
    return new Instance(instance.exports as Exports);
  }

  private constructor(exports: Exports) {
    this.#exports = exports;
    this.#address = exports.bufferAddress();
    this.#size = exports.bufferSize();
  }

  /** Returns a view that is good until the next call. */
  bytes(command: Command, ...args: Argument[]): Uint8Array<ArrayBuffer> {
    const code = args[0] instanceof Float32Array ? "invalid_embedding" : "invalid_argument";
    return this.#result(this.#push(args, code)[command](), code);
  }

  text(command: Command, ...args: Argument[]): string {
    return this.#decoder.decode(this.bytes(command, ...args));
  }

  /** Refuses samples that are not all of one person, by the link that the server offers. */
  checkOnePerson(samples: Float32Array[], link = 0): void {
    this.#result(this.#push(samples, "invalid_embedding").checkOnePerson(link), "invalid_embedding");
  }

  protect(embedding: ArrayLike<number>): string {
    const exports = this.#live();
    this.#checkSize(embedding.length * 4, "invalid_embedding");
    new Float32Array(exports.mem.buffer, this.#address, embedding.length).set(embedding);
    return this.#decoder.decode(this.#result(exports.protect(embedding.length), "invalid_embedding"));
  }

  match(a: string, b: string): number {
    const score = this.#push([a, b], "invalid_argument").match();
    if (score < 0) this.#result(score, "invalid_argument");
    return score;
  }

  destroy(): void {
    if (this.#exports) new Uint8Array(this.#exports.mem.buffer).fill(0);
    this.#exports = undefined;
  }

  #live(): Exports {
    if (!this.#exports) throw new FaceveilError("invalid_argument", "the protector was destroyed");
    return this.#exports;
  }

  #push(args: Argument[], code: ErrorCode): Exports {
    const exports = this.#live();
    const encoded = args.map((arg) =>
      typeof arg === "string"
        ? new TextEncoder().encode(arg)
        : new Uint8Array(arg.buffer, arg.byteOffset, arg.byteLength),
    );
    for (const arg of encoded) this.#checkSize(arg.length, code);
    for (const arg of encoded) {
      this.#view(arg.length).set(arg);
      exports.push(arg.length);
    }
    return exports;
  }

  #checkSize(size: number, code: ErrorCode): void {
    if (size > this.#size) throw new FaceveilError(code, `a value of ${size} bytes is too large`);
  }

  // Growing the memory detaches every view, so none is kept.
  #view(size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#live().mem.buffer, this.#address, size);
  }

  #result(size: number, code: ErrorCode): Uint8Array<ArrayBuffer> {
    if (size < 0) throw new FaceveilError(code, this.#decoder.decode(this.#view(~size)));
    return this.#view(size);
  }
}
