import { encode as encodeBmp } from "bmp-ts";
import sharp from "sharp";
import { expect, test } from "vitest";
import { quarterTurn } from "../camera/pixels.js";
import { decode } from "./decode.js";
import { parseNetpbm } from "./netpbm.js";

const [WIDTH, HEIGHT] = [62, 40];
const rgb = Buffer.from(
  Array.from({ length: WIDTH * HEIGHT }, (_, i) => [4 * (i % WIDTH), 6 * Math.floor(i / WIDTH), 200]).flat(),
);
const image = () => sharp(rgb, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } });
const netpbm = (header, body) => Buffer.concat([Buffer.from(header), Buffer.from(body)]);

function meanError(a, b) {
  expect([a.width, a.height]).toEqual([b.width, b.height]);
  return a.data.reduce((sum, value, i) => sum + Math.abs(value - b.data[i]), 0) / a.data.length;
}

/** Some phones write a scan header that gives the last coefficient as 0 in place of 63. */
async function oddJpeg() {
  const file = await image().jpeg().toBuffer();
  const scan = file.indexOf(Buffer.from([0xff, 0xda]));
  file[scan + file.readUInt16BE(scan + 2)] = 0;
  await expect(sharp(file).toBuffer()).rejects.toThrow("SOS");
  return file;
}

test.each([
  ["JPEG", () => image().jpeg().toBuffer()],
  ["JPEG with an odd scan header", oddJpeg],
  ["JPEG turned by its EXIF", () => image().rotate(-90).withMetadata({ orientation: 6 }).jpeg().toBuffer()],
  ["PNG of 16 bits", () => image().toColorspace("rgb16").png().toBuffer()],
  ["WebP", () => image().webp().toBuffer()],
  ["AVIF", () => image().avif({ effort: 0 }).toBuffer()],
  ["TIFF", () => image().tiff().toBuffer()],
  ["GIF", () => image().gif().toBuffer()],
  ["PPM", () => netpbm(`P6\n# scanner\n${WIDTH} ${HEIGHT}\n255\n`, rgb)],
  [
    "PPM of 16 bits",
    () =>
      netpbm(
        `P6 ${WIDTH} ${HEIGHT} 65535\n`,
        [...rgb].flatMap((value) => [value, value]),
      ),
  ],
  ["plain PPM", () => netpbm(`P3\r\n${WIDTH} ${HEIGHT}\r\n255\r\n`, rgb.join(" "))],
  [
    "BMP",
    () => {
      const abgr = Array.from({ length: WIDTH * HEIGHT }, (_, i) => [
        0,
        ...rgb.subarray(3 * i, 3 * i + 3).toReversed(),
      ]);
      return encodeBmp({ data: Buffer.from(abgr.flat()), width: WIDTH, height: HEIGHT }).data;
    },
  ],
])("%s gives the picture, whole and scaled down", async (_, write) => {
  for (const side of [100, WIDTH / 2]) {
    const wanted = await decode(await image().png().toBuffer(), side);
    expect(meanError(await decode(await write(), side), wanted)).toBeLessThan(4);
  }
});

test("PGM is scaled by its white, and its pixels may look like a comment", async () => {
  const { data } = await decode(netpbm("P5 3 1 51\n", [35, 10, 51]), 100);
  expect([...data]).toEqual([175, 175, 175, 255, 50, 50, 50, 255, 255, 255, 255, 255]);
});

test.each([
  ["empty", () => Buffer.alloc(0)],
  ["not a JPEG, PNG", () => Buffer.from("a note")],
  ["HEIC", () => Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic", "latin1")],
  ["premature end", async () => (await image().jpeg().toBuffer()).subarray(0, -60)],
  ["cut short", () => netpbm("P6 60000 60000 255\n", rgb)],
  ["cut short", () => netpbm("P2 2 2 255\n", "1 2 3    ")],
  ["header is damaged", () => netpbm("P5 0 4 255\n", rgb)],
  ["it is a folder", () => "."],
  [
    "Corrupt JPEG",
    async () => (await image().jpeg().toBuffer()).filter((_, i, { length }) => i < length - 150 || i > length - 50),
  ],
  ["no such file", () => "absent.jpg"],
])("a bad file is refused: %s", async (cause, write) => {
  const error = { code: "unreadable_photo", message: expect.stringContaining(cause) };
  await expect(decode(await write(), 100)).rejects.toMatchObject(error);
});

test("a damaged PGM or PPM gives whole pixels or one of two errors", () => {
  let state = 1;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  const seeds = ["P5 2 2 255\nabcd", "P6\n#x\n1 1 65535\nabcdef", "P2 2 1 9\n1 2", "P3 1 1 255 1 2 3"];
  for (let round = 0; round < 20_000; round++) {
    const text = [...seeds[below(seeds.length)]];
    for (let edits = below(4); edits >= 0; edits--)
      text.splice(below(text.length), below(2), "P2369 0#\n\xff"[below(10)]);
    let outcome;
    try {
      const { data, width, height, channels } = parseNetpbm(Buffer.from(text.join(""), "latin1"));
      outcome = data.length === width * height * channels && "whole";
    } catch (error) {
      outcome = error.message;
    }
    expect(outcome).toMatch(/whole|damaged|cut short/);
  }
});

test("a quarter turn is clockwise", async () => {
  const turned = quarterTurn(await decode(await image().png().toBuffer(), 100));
  expect(meanError(turned, await decode(await image().rotate(90).png().toBuffer(), 100))).toBe(0);
});
