import { FaceveilError, requireText } from "../../client/errors.js";
import { assetsUrl } from "../../client/http.js";
import { type Asset, assetDownload, type Download, scriptFailed } from "../download.js";
import type { Embedder } from "../embedder.js";
import { lazyEmbedder } from "../lazy.js";
import type { PixelFormat } from "../pixels.js";
import { DETECTOR, NETWORK, NETWORK_PIXELS, RUNTIME } from "./files.js";
import { startEngine } from "./thread.js";

export interface OnnxOptions extends Partial<PixelFormat> {
  /** The model's name in the server's policy. */
  model: string;
  /** An ONNX file that takes 1 × 3 × 112 × 112 floats, and whose first output is the embedding. */
  url: string | URL;
  /** The folder that `faceveil-assets` filled, for the runtime and the detector. The default is `/faceveil/`. */
  assets?: string | URL;
  /** As in `Embedder`. The default is 0.4. */
  sameFaceCosine?: number;
}

const SAME_FACE_COSINE = 0.4;

/** OpenCV's YuNet and SFace, which the server's built-in `sface` policy is for. Nothing is fetched before `load`. */
export function defaultEmbedder({ assets }: { assets?: string | URL } = {}): Embedder {
  const description = { model: "sface", sameFaceCosine: SAME_FACE_COSINE };
  return withDetector(description, NETWORK.name, assets, NETWORK_PIXELS, (asset) => asset(NETWORK));
}

/** YuNet and an ArcFace-style network of your own. Pixels go in as RGB from -1 to 1, unless you say otherwise. */
export function onnxEmbedder(options: OnnxOptions): Embedder {
  const {
    model,
    url,
    assets,
    sameFaceCosine = SAME_FACE_COSINE,
    channels = "rgb",
    mean = 127.5,
    std = 127.5,
  } = options;
  requireText("model", model);
  requireText("url", url instanceof URL ? url.href : url);
  if (!["rgb", "bgr"].includes(channels) || !Number.isFinite(mean) || !(Number.isFinite(std) && std > 0)) {
    throw new FaceveilError("invalid_argument", 'channels must be "rgb" or "bgr", mean a number, and std above zero');
  }
  if (!(sameFaceCosine > 0 && sameFaceCosine < 1)) {
    throw new FaceveilError("invalid_argument", "sameFaceCosine must lie between 0 and 1");
  }
  const format = { channels, mean, std };
  return withDetector({ model, sameFaceCosine }, JSON.stringify([url, format]), assets, format, () => ({
    url: new URL(url, globalThis.document?.baseURI ?? location.href),
    remedy: "check the embedder's url",
    async open(body) {
      const { withoutWeightInputs } = await import("./graph.js").catch(scriptFailed);
      return withoutWeightInputs(new Uint8Array(await body.arrayBuffer()));
    },
  }));
}

function withDetector(
  description: Pick<Embedder, "model" | "sameFaceCosine">,
  key: string,
  assets: string | URL | undefined,
  format: PixelFormat,
  network: (asset: (asset: Asset) => Download) => Download,
): Embedder {
  return lazyEmbedder(description, key, async (downloads, forget) => {
    const folder = assetsUrl(assets);
    const starting = startEngine(folder, forget);
    const asset = (file: Asset) => assetDownload(folder, file, async (body) => (await starting).engine.unpack(body));
    // Guidance needs only these two, so they come first, and it starts while the network is on its way.
    const files = Promise.all([downloads.get(asset(RUNTIME)), downloads.get(asset(DETECTOR))]);
    const detecting = Promise.all([starting, files]).then(async ([{ engine }, [runtime, file]]) => {
      await engine.openDetector(runtime, file);
      return engine;
    });
    const ready = Promise.all([detecting, downloads.get(network(asset), files)]).then(async ([engine, file]) => {
      await engine.openNetwork(file, format);
      return engine;
    });
    ready.catch(async () => (await starting).stop()).catch(() => {});
    const engine = await Promise.race([detecting, ready]);
    return { detect: engine.detect, embed: engine.embed, challenges: engine, ready };
  });
}
