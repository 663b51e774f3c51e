import { describe, expect, test } from "vitest";
import { fitAffine, fitSimilarity, LeastSquares, project } from "./geometry.js";
import { cropFace, luma, meanFace, warp } from "./pixels.js";
import { yaw } from "./pose.js";

const maps = Array.from({ length: 50 }, (_, i) => {
  const wave = (k) => Math.sin((i + 1) * k);
  return [1 + wave(1) / 2, wave(2) / 3, 300 * wave(3), wave(4) / 3, 1 + wave(5) / 2, 300 * wave(6)];
});
const move = (map, points) => points.map((point) => project(map, point));
const close = (values) => values.map((value) => expect.closeTo(value, 5));

describe.each(maps.map((map) => [map]))("map %#", (map) => {
  const face = meanFace(200);

  test("is recovered from its points", () => {
    expect(fitAffine(face, move(map, face))).toEqual(close(map));
    const similarity = [map[0], -map[3], map[2], map[3], map[0], map[5]];
    expect(fitSimilarity(face, move(similarity, face))).toEqual(close(similarity));
  });

  test("leaves the yaw alone", () => {
    const turned = face.with(2, [face[2][0] + 0.25 * (face[1][0] - face[0][0]), face[2][1]]);
    expect(yaw(move(map, face))).toBeCloseTo(0);
    expect(yaw(move(map, turned))).toBeCloseTo(0.25);
  });
});

function picture(size, brightness) {
  const data = Uint8ClampedArray.from({ length: size * size * 4 }, (_, i) =>
    brightness(((i >> 2) % size) + 0.5, Math.floor((i >> 2) / size) + 0.5),
  );
  return { data, width: size, height: size };
}

test("a crop puts a leaning face's eye where the mean face has it", () => {
  const face = move([1.2, -0.6, 100, 0.6, 1.2, 20], meanFace(100));
  const frame = picture(256, (x, y) => 255 - 20 * Math.hypot(x - face[0][0], y - face[0][1]));
  const values = luma(cropFace(frame, face, 100));
  const brightest = values.indexOf(Math.max(...values));
  expect([brightest % 100, Math.floor(brightest / 100)]).toEqual(meanFace(100)[0].map(Math.floor));
});

test("shrinking averages fine detail, and what lies outside is black", () => {
  const stripes = picture(30, (x) => (Math.floor(x) % 3 === 1 ? 240 : 0));
  const values = luma(warp(stripes, [3, 0, 0, 0, 3, 0], 12));
  expect([values[12 * 4 + 4], values[12 * 4 + 11]].map(Math.round)).toEqual([80, 0]);
});

test.each([
  [64, 48],
  [63, 37],
  [1, 1],
])("halving %i × %i pixels gives what the general warp does", (width, height) => {
  // The pixels start at an odd address, as those in a Node buffer may.
  const data = Uint8ClampedArray.from({ length: 4 * width * height + 1 }, (_, i) => (i * i) % 251).subarray(1);
  // The smallest shift there is changes no sum, but rules out the shortcut.
  const [short, long] = [0, Number.MIN_VALUE].map((shift) => warp({ data, width, height }, [2, 0, shift, 0, 2, 0], 32));
  expect(short).toEqual(long);
});

test.each([1, 3, 4, 8, 17])("equations in %i unknowns give one solution by rows and by columns", (unknowns) => {
  const list = (length, value) => Array.from({ length }, (_, i) => value(i));
  const rows = list(40, (i) => list(unknowns + 1, (j) => Math.sin((i + 1) * (j + 2) ** 2)));
  const [byRows, byColumns] = list(2, () => new LeastSquares(unknowns, 0.1));
  for (const row of rows) byRows.add(row, row.at(-1));
  byColumns.addColumns(list(unknowns + 1, (j) => Float64Array.from(rows, (row) => row[j])));
  expect(byColumns.solve()).toEqual(byRows.solve());
});
