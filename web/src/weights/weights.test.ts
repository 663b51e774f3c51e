import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { DETECTOR, NETWORK } from "../camera/onnx/files.js";
import { detectorWeights, networkWeights } from "./weights.js";

// Browsers cache these files for good, so other bytes need other names.
test.skipIf(!process.env.FACEVEIL_MODELS)("each name stands for one content", { timeout: 60_000 }, async () => {
  const [detector, network] = [await detectorWeights(), await networkWeights()];
  const hash = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);
  expect({ [DETECTOR.name]: hash(detector), [NETWORK.name]: hash(network) }).toEqual({
    "yunet-2023mar-1.bin": "53f776ae55acb7c0",
    "sface-2021dec-1.bin": "38fa6858270048cd",
  });
});
