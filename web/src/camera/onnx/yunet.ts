import type { Face, Frame, Point } from "../embedder.js";
import { type Affine, centroid, distance, faceHeight, fitSimilarity, project } from "../geometry.js";
import { meanFace, planes, warp } from "../pixels.js";
import type { Session } from "./runtime.js";

export interface Detection {
  face: Face;
  /** How sure the detector is, from 0 to 1. */
  score: number;
}

/** YuNet finds faces of up to 300 pixels, so at this size it finds one that fills the picture. */
export const SEARCH_SIDE = 320;

const STRIDES = [8, 16, 32];
const MIN_SCORE = 0.6;
/** In the detector's pixels, from eyes to mouth. Anyone smaller is in the background. */
const MIN_FACE_HEIGHT = 10;
/** It bounds the work on a crowd. */
const MAX_FACES = 16;
/** Several cells report each face. The mean of those that are nearly as sure as the best is steadier than the best. */
const VOTE_MARGIN = 0.1;
const SECOND_LOOK_SIZE = 128;
const SECOND_LOOK_FACE = meanFace(SECOND_LOOK_SIZE, 0.6);

export class Detector {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Looks at the frame shrunk to each of `sides`, in pixels. The surest face is first. */
  async find(frame: Frame, sides = [SEARCH_SIDE]): Promise<Detection[]> {
    const scales = new Set(sides.map((side) => Math.max(1, Math.max(frame.width, frame.height) / side)));
    const found = [];
    for (const scale of scales) {
      // The network halves the picture five times.
      const padded = (length: number) => 32 * Math.ceil(Math.max(1, Math.round(length / scale)) / 32);
      found.push(...(await this.#look(frame, [scale, 0, 0, 0, scale, 0], padded(frame.width), padded(frame.height))));
    }
    return this.#refine(frame, distinct(found));
  }

  /** Looks at each face again, upright and centred, which places the points better and drops most false finds. */
  async #refine(frame: Frame, found: Detection[]): Promise<Detection[]> {
    const refined = [];
    for (const { face: rough, score } of found) {
      const again = await this.#look(frame, fitSimilarity(SECOND_LOOK_FACE, rough), SECOND_LOOK_SIZE, SECOND_LOOK_SIZE);
      // The first score is kept, since it falls when the picture is on its side.
      for (const { face } of again) if (overlap(rough, face)) refined.push({ face, score });
    }
    return distinct(refined);
  }

  async #look(frame: Frame, view: Affine, width: number, height: number): Promise<Detection[]> {
    const input = planes(warp(frame, view, width, height), { channels: "bgr", mean: 0, std: 1 });
    const outputs = await this.#session.run(input, [1, 3, height, width]);
    const cells = STRIDES.flatMap((stride) => decode(outputs, stride, width / stride));
    return distinct(cells.filter(({ face }) => faceHeight(face) >= MIN_FACE_HEIGHT)).map(({ face, score }) => {
      const votes = cells.filter((cell) => cell.score > score - VOTE_MARGIN && overlap(face, cell.face));
      return { score, face: fivePoints((i) => project(view, centroid(votes.map((vote) => vote.face[i]!)))) };
    });
  }
}

/** The network gives a score for each cell of a grid, and the points as offsets from the cell, in cells. */
function decode(outputs: Map<string, Float32Array>, stride: number, columns: number): Detection[] {
  const output = (name: string) => outputs.get(`${name}_${stride}`)!;
  const [classes, objects, offsets] = [output("cls"), output("obj"), output("kps")];
  const found: Detection[] = [];
  classes.forEach((probability, cell) => {
    const score = Math.sqrt(probability * objects[cell]!);
    if (!(score >= MIN_SCORE)) return;
    // It counts from the middle of the first pixel.
    const place = (origin: number, offset: number) => stride * (origin + offsets[10 * cell + offset]!) + 0.5;
    const face = fivePoints((i) => [place(cell % columns, 2 * i), place(Math.floor(cell / columns), 2 * i + 1)]);
    found.push({ score, face });
  });
  return found;
}

function fivePoints(point: (index: number) => Point): Face {
  return [point(0), point(1), point(2), point(3), point(4)];
}

/** The surest report of each face. */
function distinct(reports: Detection[]): Detection[] {
  const kept: Detection[] = [];
  for (const report of reports.toSorted((a, b) => b.score - a.score)) {
    if (kept.length < MAX_FACES && !kept.some(({ face }) => overlap(face, report.face))) kept.push(report);
  }
  return kept;
}

function overlap(a: Face, b: Face): boolean {
  return distance(centroid(a), centroid(b)) < Math.max(faceHeight(a), faceHeight(b));
}
