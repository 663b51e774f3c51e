import { assetsUrl } from "../../client/http.js";
import { assetDownload, scriptFailed } from "../download.js";
import type { Embedder } from "../embedder.js";
import { lazyEmbedder } from "../lazy.js";
import { PACK, sections } from "./pack.js";

/** dlib's network as @vladmandic/face-api runs it. It errs far more than `defaultEmbedder`, and is for credentials made with it. */
export function faceApiEmbedder({ assets }: { assets?: string | URL } = {}): Embedder {
  return lazyEmbedder({ model: "face-api", sameFaceCosine: 0.93 }, PACK.name, async (downloads) => {
    const [pack, networks] = await Promise.all([
      downloads.get(assetDownload(assetsUrl(assets), PACK)),
      import("./networks.js").catch(scriptFailed),
    ]);
    await networks.start(sections(pack));
    return networks;
  });
}
