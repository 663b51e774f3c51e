// The face models' part of the build: how their libraries are bundled, and the asset files that come from npm packages.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import type { BuildOptions, Plugin } from "esbuild";
import type { Asset } from "../src/camera/download.js";
import { NETWORKS, PACK } from "../src/camera/faceapi/pack.js";
import { RUNTIME } from "../src/camera/onnx/files.js";

const ONNXRUNTIME = "node_modules/onnxruntime-web";
const FACE_API = "node_modules/@vladmandic/face-api";
const BACKEND = "node_modules/@tensorflow/tfjs-backend-wasm";
const TFJS_CORE = resolve("src/camera/faceapi/tfjs.ts");

/** onnxruntime looks for its wasm and its worker beside itself. Neither is there, and an application's bundler would fail on them. */
const detachedRuntime: Plugin = {
  name: "detached-runtime",
  setup: (bundler) =>
    bundler.onLoad({ filter: /ort\.wasm\.bundle\.min\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("import.meta.url", '"https://unused.invalid/"'),
    })),
};

export const modelBuildOptions = {
  alias: {
    "@vladmandic/face-api": "@vladmandic/face-api/dist/face-api.esm-nobundle.js",
    "@tensorflow/tfjs/dist/index.js": TFJS_CORE,
    "@tensorflow/tfjs-backend-webgl/dist/index.js": TFJS_CORE,
  },
  // TensorFlow.js keeps its state in globals. Under their own names, ours would switch the backend of a page's own copy.
  mangleProps: /^_tf(engine|Globals)$/,
  mangleCache: { _tfengine: "_faceveilTfEngine", _tfGlobals: "_faceveilTfGlobals" },
  plugins: [detachedRuntime],
} satisfies BuildOptions;

export async function writeModelAssets(dir: string): Promise<void> {
  const [onnxruntime, faceApi, tfjs] = await Promise.all([ONNXRUNTIME, FACE_API, BACKEND].map(versionOf));
  const write = (asset: Asset, name: string, content: Buffer) => {
    if (asset.name !== name) throw new Error(`rename ${asset.name} to ${name}, or browsers will use a cached one`);
    return writeFile(join(dir, name), gzipSync(content));
  };
  await mkdir(dir, { recursive: true });
  const runtime = await readFile(`${ONNXRUNTIME}/dist/ort-wasm-simd-threaded.wasm`);
  await write(RUNTIME, `onnxruntime-${onnxruntime}.bin`, runtime);
  await write(PACK, `face-api-${faceApi}-tfjs-${tfjs}.bin`, await faceApiPack());
}

async function faceApiPack(): Promise<Buffer> {
  const paths = Object.values(NETWORKS).flatMap((name) => [
    `${FACE_API}/model/${name}-weights_manifest.json`,
    `${FACE_API}/model/${name}.bin`,
  ]);
  const sections = [];
  for (const path of [`${BACKEND}/dist/tfjs-backend-wasm-simd.wasm`, ...paths]) {
    const content = await readFile(path);
    const length = Buffer.alloc(4);
    length.writeUint32BE(content.length);
    sections.push(length, content);
  }
  return Buffer.concat(sections);
}

async function versionOf(folder: string): Promise<string> {
  return (JSON.parse(await readFile(`${folder}/package.json`, "utf8")) as { version: string }).version;
}
