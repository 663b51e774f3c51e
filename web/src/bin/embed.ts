#!/usr/bin/env node
import { statSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { embedFolder } from "../node/embed-folder.js";
import { embedStream } from "../node/embed-stream.js";
import type { PhotoOptions } from "../node/photo.js";

const USAGE = `usage: faceveil-embed PHOTO...    prints a JSON line for each photo
       faceveil-embed -           does so for each path on standard input
       faceveil-embed FOLDER OUT  reads FOLDER/person/*, and writes OUT/embeddings.jsonl and OUT/labels.txt
Runs the element's face model. The embeddings are biometric data.

  --faces middle    of several faces, take the one nearest the middle; the default is to skip the photo
  --model face-api  run the older model in place of sface`;

async function main(): Promise<number> {
  const { values, positionals: paths } = parseArgs({
    allowPositionals: true,
    options: { faces: { type: "string" }, model: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  const options = values as PhotoOptions;
  const [first, out] = paths;
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  if (!first && process.stdin.isTTY) throw new Error(`name a photo\n${USAGE}`);
  if (first && statSync(first, { throwIfNoEntry: false })?.isDirectory()) {
    if (!out || paths.length > 2) throw new Error(`a folder of people needs one folder to write to\n${USAGE}`);
    await embedFolder(first, out, options);
    return 0;
  }
  const piped = !first || (first === "-" && !out);
  return (await embedStream(piped ? pathsOnInput() : paths, options)) ? 0 : 1;
}

async function* pathsOnInput(): AsyncIterable<string> {
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.includes("\0")) throw new Error("standard input must hold one path a line, in UTF-8");
    if (line.trim()) yield line.replace(/^\uFEFF/, "");
  }
}

// As when `head` has read enough.
process.stdout.on("error", () => process.exit(2));
process.exitCode = await main().catch((error: Error) => {
  console.error(`faceveil-embed: ${error.message}`);
  process.stdin.destroy();
  return 2;
});
