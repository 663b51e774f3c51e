import { readFile, stat } from "node:fs/promises";
import { decode as decodeBmp } from "bmp-ts";
import type { Frame } from "../camera/embedder.js";
import { FaceveilError } from "../client/errors.js";
import { parseNetpbm, type Pixels } from "./netpbm.js";

/** Above a 200-megapixel phone's photos. */
const MAX_FILE_BYTES = 256 << 20;
const MAX_MEGAPIXELS = 256;

/** A file's path or its content. */
export type Photo = string | URL | Uint8Array;

/** @internal sharp is optional, so the published types must not name it. */
export async function loadSharp(): Promise<typeof import("sharp").default> {
  const loaded = await import("sharp").catch((cause: unknown) => {
    throw new FaceveilError("model_unavailable", "photos are decoded by sharp: run `npm install sharp`", { cause });
  });
  return loaded.default;
}

/** Decodes a photo by its content, whatever its name: upright as its EXIF says, in RGBA, and at most `maxSide` pixels long. */
export async function decode(photo: Photo, maxSide: number): Promise<Frame> {
  const sharp = await loadSharp();
  let bytes: Buffer | undefined;
  try {
    bytes = await contentOf(photo);
    const limitInputPixels = MAX_MEGAPIXELS * 1e6;
    const raw = beyondSharp(bytes);
    const read = (input: Uint8Array, failOn: "warning" | "error") =>
      sharp(input, { ...(raw && { raw }), failOn, limitInputPixels })
        .autoOrient()
        .resize(maxSide, maxSide, { fit: "inside", withoutEnlargement: true })
        .toColorspace("srgb")
        .ensureAlpha()
        .raw()
        .toBuffer({ resolveWithObject: true });
    const input = raw?.data ?? bytes;
    // libjpeg only warns of lost data. It also warns of a harmless oddity that some phones write.
    const { data, info } = await read(input, "warning").catch((error: Error) =>
      error.message.includes("Invalid SOS parameters") ? read(input, "error") : Promise.reject(error),
    );
    return { data: new Uint8ClampedArray(data), width: info.width, height: info.height };
  } catch (cause) {
    throw new FaceveilError("unreadable_photo", whyUnreadable(bytes, cause as Error), { cause });
  }
}

async function contentOf(photo: Photo): Promise<Buffer> {
  const size = photo instanceof Uint8Array ? photo.length : (await stat(photo)).size;
  if (size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES >> 20} MB`);
  return photo instanceof Uint8Array ? Buffer.from(photo.buffer, photo.byteOffset, photo.length) : readFile(photo);
}

/** Scanners and face data sets use formats that sharp's builds leave out. */
function beyondSharp(bytes: Buffer): Pixels | undefined {
  const magic = bytes.toString("latin1", 0, 2);
  if (/^P[2356]$/.test(magic)) return parseNetpbm(bytes);
  if (magic !== "BM") return undefined;
  const { data, width, height } = decodeBmp(bytes, { toRGBA: true, maxResolutionInMP: MAX_MEGAPIXELS });
  // The decoder leaves alpha at zero, which would turn black when the picture is scaled.
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  return { data, width, height, channels: 4 };
}

function whyUnreadable(bytes: Buffer | undefined, error: Error): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return "there is no such file or folder";
  if (code === "EISDIR") return "it is a folder";
  if (bytes?.length === 0) return "the file is empty";
  if (bytes && /^ftyp(hei|hev|m[is]f1)/.test(bytes.toString("latin1", 4, 12))) {
    return "it is a HEIC file, which sharp's builds cannot decode: export it as JPEG";
  }
  if (error.message.includes("unsupported image format")) {
    return "it is not a JPEG, PNG, WebP, AVIF, TIFF, GIF, BMP, PGM or PPM file";
  }
  return error.message.split("\n")[0]!;
}
