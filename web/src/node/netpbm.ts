/** One byte for each channel of each pixel, row by row. */
export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
  channels: 1 | 3 | 4;
}

const MAX_HEADER_BYTES = 4096;
const GAP = String.raw`(?:\s|#[^\r\n]*[\r\n])+`;
const HEADER = new RegExp(String.raw`^P([2356])${GAP}(\d+)${GAP}(\d+)${GAP}(\d+)\s`);

/** Reads a PGM or PPM file, binary or plain, of any depth. */
export function parseNetpbm(file: Buffer): Pixels {
  const header = HEADER.exec(file.toString("latin1", 0, MAX_HEADER_BYTES));
  const [kind = 0, width = 0, height = 0, white = 0] = header?.slice(1).map(Number) ?? [];
  if (!header || !(width * height * white > 0) || white > 0xffff) throw new Error("its PGM or PPM header is damaged");
  const channels = kind % 3 ? 1 : 3;
  const [body, count] = [file.subarray(header[0].length), width * height * channels];
  const cutShort = new Error("its pixels are cut short");
  if (body.length < (kind > 3 && white > 255 ? 2 * count : count)) throw cutShort;

  let sample = (i: number) => (white > 255 ? body.readUInt16BE(2 * i) : body[i]!);
  if (kind <= 3) {
    const numbers = body.toString("latin1").matchAll(/\d+/g);
    sample = () => {
      const { value, done } = numbers.next();
      if (done) throw cutShort;
      return Number(value[0]);
    };
  }
  const data = new Uint8ClampedArray(count).map((_, i) => (255 * sample(i)) / white);
  return { data: new Uint8Array(data.buffer), width, height, channels };
}
