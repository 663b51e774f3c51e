import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SingleBar } from "cli-progress";
import { listPeople } from "./folder.js";
import type { ModelName } from "./models.js";
import { photoEmbedder, type PhotoOptions } from "./photo.js";
import { embedAll } from "./pool.js";

/** Under any other scheme the new policy would retire every credential of the built-in one. */
const BUILT_IN_SETTINGS: Record<ModelName, string> = {
  sface: "--enroll 3",
  "face-api": "--scheme sign:k=131072 --enroll 2 --crafted 1",
};

/** Writes the two files that `faceveil calibrate` and `faceveil eval` read. */
export async function embedFolder(folder: string, out: string, options: PhotoOptions): Promise<void> {
  const [embeddingsPath, labelsPath] = [join(out, "embeddings.jsonl"), join(out, "labels.txt")];
  const taken = [embeddingsPath, labelsPath].find((path) => existsSync(path));
  if (taken) throw new Error(`${taken} exists, and will not be overwritten`);
  const entries = await listPeople(folder);
  // Here first, so that the weights are downloaded once, and since sharp must load in the main thread before any other.
  const { model } = await photoEmbedder(options);
  await mkdir(out, { recursive: true });

  const paths = entries.filter(({ skipped }) => !skipped).map(({ path }) => path);
  const bar = new SingleBar({ format: "[{bar}] {value} of {total}, {eta_formatted} left", clearOnComplete: true });
  bar.start(paths.length, 0);
  const outcomes = await embedAll(paths, options, () => bar.increment()).finally(() => bar.stop());

  const rows = [];
  const labels = [];
  for (const { path, label, skipped } of entries) {
    const outcome = skipped ?? outcomes.get(path)!;
    if (typeof outcome === "string") {
      console.error(`skipped ${path}: ${outcome}`);
    } else {
      rows.push(`[${outcome.join(",")}]\n`);
      labels.push(`${label}\n`);
    }
  }
  if (rows.length === 0) throw new Error(`no photo under ${folder} could be used`);
  await writeFile(embeddingsPath, rows, { mode: 0o600, flag: "wx" });
  await writeFile(labelsPath, labels, { mode: 0o600, flag: "wx" });
  console.log(`Embedded ${rows.length} of ${entries.length} files. Next:
  faceveil calibrate ${quoted(embeddingsPath)} --labels ${quoted(labelsPath)} --model ${model} --fmr 1e-4 ${BUILT_IN_SETTINGS[model]}`);
  if (entries.some(({ nested }) => nested)) {
    console.log(
      "Some photos lie several folders deep: add --identity-folder 1 for person/video/frame, or 2 for train/person/file.",
    );
  }
}

/** For a POSIX shell. */
function quoted(path: string): string {
  return /^[\w./:-]+$/.test(path) ? path : `'${path.replaceAll("'", String.raw`'\''`)}'`;
}
