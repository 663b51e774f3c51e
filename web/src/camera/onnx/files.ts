import type { Asset } from "../download.js";
import type { PixelFormat } from "../pixels.js";

export const RUNTIME: Asset = { name: "onnxruntime-1.31.1.bin", bytes: 3_830_000, unpackedBytes: 14_850_000 };
export const DETECTOR: Asset = { name: "yunet-2023mar-1.bin", bytes: 200_000 };
export const NETWORK: Asset = { name: "sface-2021dec-1.bin", bytes: 7_020_000 };

/** SFace scales the pixels itself. */
export const NETWORK_PIXELS: PixelFormat = { channels: "rgb", mean: 0, std: 1 };
