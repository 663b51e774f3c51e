import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliDecompressSync, gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { WASM_HEADER } from "../client/csp.js";
import { unpack } from "../camera/download.js";
import { RUNTIME } from "../camera/onnx/files.js";
import { installWithCopies, writeCompressedCopies } from "./copies.js";

test("copies replace stale ones, and a page reads the runtime from either", async () => {
  const folder = await mkdtemp(join(tmpdir(), "faceveil-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const wasm = Buffer.from([...WASM_HEADER, 1, 2, 3]);
  const ours = { "a.wasm": wasm, [RUNTIME.name]: gzipSync(wasm), "weights.bin": "packed" };
  const files = { ...ours, "a.wasm.br": "stale", "a.wasm.gz": "stale", "theirs.js": "" };
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);

  await writeCompressedCopies(folder, Object.keys(ours));
  const read = (name) => readFile(join(folder, name));
  expect((await readdir(folder)).sort()).toEqual([...Object.keys(files), `${RUNTIME.name}.br`].sort());
  expect([brotliDecompressSync(await read("a.wasm.br")), gunzipSync(await read("a.wasm.gz"))]).toEqual([wasm, wasm]);
  for (const body of [await read(RUNTIME.name), brotliDecompressSync(await read(`${RUNTIME.name}.br`))]) {
    expect(await unpack(new Blob([body]))).toEqual(new Uint8Array(wasm));
  }
  expect(await unpack(new Blob(["<!doctype html>"]))).toBeUndefined();
});

test("an upgrade that stops halfway leaves no copy of the old file", async () => {
  const [source, folder] = await Promise.all([1, 2].map(() => mkdtemp(join(tmpdir(), "faceveil-"))));
  onTestFinished(() => Promise.all([source, folder].map((path) => rm(path, { recursive: true }))));
  await writeFile(join(source, RUNTIME.name), "not gzip");
  await writeFile(join(folder, `${RUNTIME.name}.br`), "stale");

  await expect(installWithCopies(source, folder)).rejects.toThrow("incorrect header check");
  expect(await readdir(folder)).toEqual([RUNTIME.name]);
});
