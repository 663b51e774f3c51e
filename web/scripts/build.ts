// Builds the npm package and the demo's site. Run it with `npm run build`.
import { execFileSync } from "node:child_process";
import { cp, readdir, readFile, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { hasCode } from "../src/client/errors.js";
import { installWithCopies, writeCompressedCopies } from "../src/weights/copies.js";
import { installWeights } from "../src/weights/weights.js";
import { modelBuildOptions, writeModelAssets } from "./model-assets.js";

const { values } = parseArgs({
  options: {
    module: { type: "string", default: ".." }, // the root of the Go module
    dist: { type: "string", default: "dist" },
    site: { type: "string" },
  },
});
const dist = resolve(values.dist);
const wasm = join(dist, "wasm");
const embeddedSite = join(values.module, "cmd/faceveil/internal/demo/site");

const shared = {
  ...modelBuildOptions,
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  chunkNames: "chunks/[name]-[hash]",
  plugins: [
    ...modelBuildOptions.plugins,
    {
      name: "loaders",
      setup: (bundler) =>
        bundler.onResolve({ filter: /^#loader\// }, ({ path }) => ({ path: `${path.replace("#loader", wasm)}.js` })),
    },
  ],
} satisfies BuildOptions;

/** A Worker imports wasm as a module, so those imports stay, with paths from dist/worker. */
const modules: Plugin = {
  name: "modules",
  setup(bundler) {
    bundler.onResolve({ filter: /^#worker$/ }, () => ({ path: join(wasm, "loader/index.ts") }));
    bundler.onResolve({ filter: /^\.\.\/worker\.wasm$/ }, () => ({ path: "./worker.wasm", external: true }));
    bundler.onResolve({ filter: /^#module\/compiled$/ }, () => ({ path: "../assets/faceveil.wasm", external: true }));
    bundler.onResolve({ filter: /^#module\/base64$/ }, () => ({ path: "faceveil-wasm", namespace: "base64" }));
    bundler.onLoad({ filter: /./, namespace: "base64" }, async () => ({
      contents: await readFile(join(wasm, "faceveil.wasm")),
      loader: "base64",
    }));
  },
};

/** It is served with the assets, since not every application's bundler can carry a library's worker. */
async function buildCameraWorker(): Promise<BuildOptions["define"]> {
  const { metafile } = await build({
    ...shared,
    entryPoints: ["src/camera/onnx/worker.ts"],
    entryNames: "camera-[hash]",
    outdir: join(dist, "assets"),
    splitting: false,
    metafile: true,
  });
  return { WORKER_FILE: JSON.stringify(basename(Object.keys(metafile.outputs)[0]!)) };
}

function goRun(...args: string[]): void {
  execFileSync("go", ["run", ...args], { cwd: values.module, stdio: "inherit" });
}

async function buildPackage(): Promise<void> {
  goRun("./cmd/wasmbuild", "-o", wasm, "browser", "reader", "worker");
  await build({
    ...shared,
    // One build, so that all share one FaceveilError.
    entryPoints: [
      ...["better-auth", "better-auth-client", "camera", "client", "element", "react", "server", "worker"].map(
        (name) => `src/${name}/index.ts`,
      ),
      "src/node/client.ts",
      "src/worker/client.ts",
    ],
    plugins: [...shared.plugins, modules],
    outbase: "src",
    outdir: dist,
    define,
    external: ["better-auth", "cloudflare:workers", "idb", "jose", "react", "zod"],
  });
  // What runs in Node is bundled apart, since its libraries need Node's modules there, and CommonJS's globals.
  await build({
    ...shared,
    entryPoints: ["src/node/index.ts", "src/node/thread.ts", "src/bin/*.ts"],
    outbase: "src",
    outdir: dist,
    chunkNames: "node/[name]-[hash]",
    platform: "node",
    mainFields: ["module", "main"],
    external: ["sharp"],
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url), __dirname = "";',
    },
  });
  // On Windows, the tsc on PATH is a batch file, which Node refuses to start.
  const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json", "--outDir", join(dist, "types")];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
  await writeModelAssets(join(dist, "assets"));
  await cp(join(wasm, "faceveil.wasm"), join(dist, "assets/faceveil.wasm"));
  await cp("THIRD-PARTY-NOTICES.txt", join(dist, "assets/THIRD-PARTY-NOTICES.txt"));
  for (const name of ["worker.wasm", "migrations"]) {
    await cp(join(wasm, name), join(dist, "worker", name), { recursive: true });
  }
  goRun("./tools/release", join(dist, "worker/THIRD-PARTY-NOTICES.txt"), "js", "wasm", "./wasm/worker");
  await cp(join(values.module, "LICENSE"), join(dist, "LICENSE"));
}

async function buildSite(site: string): Promise<void> {
  const [page, assets] = [join(site, "demo"), join(site, "faceveil")];
  // The folder may be the user's, so only the embedded one is cleared of earlier builds.
  if (site === embeddedSite) for (const folder of [page, assets]) await rm(folder, { recursive: true, force: true });
  await build({
    ...shared,
    entryPoints: ["demo/main.ts", "demo/style.css", "demo/index.html", "demo/icon.svg"],
    loader: { ".html": "copy", ".svg": "copy" },
    outdir: page,
    define,
  });
  await cp(join(wasm, "reader.wasm"), join(page, "reader.wasm"));
  await Promise.all([
    writeCompressedCopies(page, await readdir(page, { recursive: true })),
    installWithCopies(join(dist, "assets"), assets),
  ]);
  await installWeights(assets).catch((error: unknown) => {
    // The demo alone can do without the weights, and then says so. A folder that was named must be right.
    if (!hasCode(error, "model_unavailable") || process.env.FACEVEIL_MODELS) throw error;
    console.error(`The demo will run the older face model: ${error.message}`);
  });
}

await rm(dist, { recursive: true, force: true });
const define = await buildCameraWorker();
await buildPackage();
await buildSite(values.site ?? embeddedSite);
