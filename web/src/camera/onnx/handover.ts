import { transfer } from "comlink";

/** A file moves to the other thread, since copying megabytes would hold up the page. Anything else is copied. */
export function handOver<T>(value: T): T {
  return value instanceof Uint8Array ? transfer(value, [value.buffer]) : value;
}
