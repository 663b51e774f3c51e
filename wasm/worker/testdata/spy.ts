// Notes what each instance draws from its source of random numbers. Import it before the loader.
import type { Imports } from "../loader/instance.js";

export interface Seen {
  /** In hexadecimal. The first of all seeds Go's runtime, and so its hashing of maps and math/rand. */
  atTopLevel: string[];
  inRequests: string[];
}

export const instances: Seen[] = [];
export const memories: WebAssembly.Memory[] = [];
export const requests = { begun: false };
/** All that crypto.getRandomValues has given. */
export const secure: string[] = [];

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

crypto.getRandomValues = new Proxy(crypto.getRandomValues, {
  apply: (target, self, [bytes]: [Uint8Array]) => secure.push(hex(Reflect.apply(target, self, [bytes]))) && bytes,
});

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(target, [module, { gojs }]: [WebAssembly.Module, { gojs: Imports }]) {
    const seen: Seen = { atTopLevel: [], inRequests: [] };
    instances.push(seen);
    const draw = (stack: number) => {
      gojs["runtime.getRandomData"]!(stack);
      const { buffer } = instance.exports.mem as WebAssembly.Memory;
      const word = (offset: number) => new DataView(buffer).getUint32(stack + offset, true);
      seen[requests.begun ? "inRequests" : "atTopLevel"].push(hex(new Uint8Array(buffer, word(8), word(16))));
    };
    const instance: WebAssembly.Instance = new target(module, { gojs: { ...gojs, "runtime.getRandomData": draw } });
    memories.push(instance.exports.mem as WebAssembly.Memory);
    return instance;
  },
});
