import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listPeople } from "./folder.js";

async function labelsOf(...files: string[]) {
  const folder = await mkdtemp(join(tmpdir(), "faceveil-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const file of files) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), "");
  }
  return (await listPeople(folder)).map(({ label }) => label);
}

test("a label keeps every folder, so that the first is not taken for the person", async () => {
  const files = ["test/ann/1.jpg", "train/ann/2.jpg", "train/bo/1.jpg"];
  expect(await labelsOf(...files)).toEqual(files);
});

test("one folder may hold all the people", async () => {
  expect(await labelsOf("lfw/ann/1.jpg", "lfw/bo/1.jpg")).toHaveLength(2);
});

test("a name stays one cell", async () => {
  expect(await labelsOf("A; B/1.jpg", "Lee, Bo/1.jpg")).toEqual(['"A; B/1.jpg"', '"Lee, Bo/1.jpg"']);
});
