import { expect, test } from "vitest";
import { copySamples, numbersOf } from "./embedding.js";

const values = Array.from({ length: 12 }, (_, i) => i - 3);

test.each([
  ["an array", values],
  ["a Float64Array", new Float64Array(values)],
  ["a quantised Int8Array", new Int8Array(values)],
  ["a Float32Array through JSON", JSON.parse(JSON.stringify(new Float32Array(values)))],
  ["the same with its keys sorted as text", Object.fromEntries(Object.entries(values).sort())],
])("reads %s", (_, embedding) => {
  expect(Array.from(numbersOf(embedding))).toEqual(values);
});

test.each([
  [undefined, "must be an array"],
  ["[1, 2]", "must be an array"],
  [[], "has no values"],
  [new Uint8Array(16), "raw bytes"],
  [new Uint8ClampedArray(16), "raw bytes"],
  [Buffer.alloc(16), "raw bytes"],
  [new ArrayBuffer(16), "has no values"],
  [[1, null, 3], "no number at index 1"],
  [[1, 2, "3"], "no number at index 2"],
  [[[1, 2, 3]], "no number at index 0"],
  [{ 0: 1, 2: 3 }, "no number at index 1"],
  [{ descriptor: values }, "no number at index 0"],
  [{ length: 2 ** 40 }, "no number at index 0"],
  [new BigInt64Array(4), "no number at index 0"],
])("refuses %o", (embedding, cause) => {
  expect(() => numbersOf(embedding)).toThrow(
    expect.objectContaining({ code: "invalid_embedding", message: expect.stringContaining(cause) }),
  );
});

test("copies, so that wiping a sample leaves the caller's alone", () => {
  const original = new Float32Array(values);
  copySamples([original])[0].fill(0);
  expect(Array.from(original)).toEqual(values);
});

test("names the sample that is wrong", () => {
  expect(() => copySamples([values, [1, null]])).toThrow("embedding 2 of 2 has no number at index 1");
});
