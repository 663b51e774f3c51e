import { cp, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gunzip, gzip } from "node:zlib";
import { RUNTIME } from "../camera/onnx/files.js";
import { replace } from "./obtain.js";

const COMPRESSIBLE = /\.(css|html|js|svg|wasm)$/;
/** The best quality would save another half megabyte, and take most of a minute. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 6, [constants.BROTLI_PARAM_LGWIN]: 24 } };

/** The old copies go first: a server prefers them, and would serve the last release's if this stopped halfway. */
export async function installWithCopies(source: string, folder: string): Promise<void> {
  const names = await readdir(source);
  await Promise.all(
    names.flatMap((name) => [".br", ".gz"].map((end) => rm(join(folder, name + end), { force: true }))),
  );
  await cp(source, folder, { recursive: true });
  await writeCompressedCopies(folder, names);
}

/** Puts NAME.br and NAME.gz beside those of the named files that gain from it, where web servers look for them. */
export async function writeCompressedCopies(folder: string, names: string[]): Promise<void> {
  const write = async (name: string) => {
    const path = join(folder, name);
    const isRuntime = name === RUNTIME.name;
    if (!isRuntime && !COMPRESSIBLE.test(name)) return;
    // The runtime is in gzip already, which Brotli cannot shrink. So its copy is of the content, and pages take either.
    const content = isRuntime ? await promisify(gunzip)(await readFile(path)) : await readFile(path);
    await replace(`${path}.br`, await promisify(brotliCompress)(content, BROTLI));
    if (!isRuntime) await replace(`${path}.gz`, await promisify(gzip)(content, { level: 9 }));
  };
  await Promise.all(names.map(write));
}
