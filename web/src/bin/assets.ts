#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { installWithCopies } from "../weights/copies.js";
import { installWeights } from "../weights/weights.js";

const USAGE = `usage: faceveil-assets [--no-weights] DIR
Puts the wasm module and the face model in DIR, such as public/faceveil, with .br and .gz copies for your web server.
The model's weights come from OpenCV on Hugging Face, or from the folder that FACEVEIL_MODELS names.

  --no-weights  leave them out, if your pages bring their own embeddings or use only face-api`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { "no-weights": { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) return console.log(USAGE);
  const [folder, ...extra] = positionals;
  if (!folder || extra.length > 0) throw new Error(`name one folder\n${USAGE}`);
  // The weights come first, so that a failed download leaves a working folder as it was.
  if (!values["no-weights"]) await installWeights(folder);
  await installWithCopies(fileURLToPath(new URL("../assets", import.meta.url)), folder);
  console.log(`Copied the assets to ${folder}. Run this again whenever you upgrade faceveil.`);
}

await main().catch((error: Error) => {
  console.error(`faceveil-assets: ${error.message}`);
  process.exitCode = 2;
});
