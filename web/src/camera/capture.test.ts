import "fake-indexeddb/auto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { capture } from "./capture.js";
import { MOVES } from "./challenge/moves.js";
import { Tries } from "./challenge/tries.js";
import { meanFace } from "./pixels.js";
import { selfTest } from "./selftest.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => (vi.useRealTimers(), new Tries().clear()));

const placed = (size, x, y) => meanFace(size).map((point) => [point[0] + x, point[1] + y]);
const FACE = placed(150, 45, 45);
const vector = (person) => Float32Array.from({ length: 4 }, (_, i) => Number(i === person));
const times = (count, shot) => Array(count).fill(shot);
const untilDone = () => (view) => ({ prompt: "turn", progress: Number(view.frame.done === true) });

/** Plays the shots 200 ms apart, and then repeats the last. */
async function play(shots, options = {}) {
  const [states, detected] = [[], []];
  let hint;
  let [index, current] = [0, undefined];
  const frames = async () => {
    vi.advanceTimersByTime(200);
    const shot = { faces: [FACE], person: 0, light: 128, ...shots[Math.min(index++, shots.length - 1)] };
    const data = new Uint8ClampedArray(240 * 240 * 4).fill(shot.light).fill(shot.frozen ? 0 : index, 0, 4);
    return { ...(current = shot), data, width: 240, height: 240 };
  };
  const embedder = {
    sameFaceCosine: 0.9,
    detect: async (frame) => (detected.push(frame.data.at(-2)), current.faces),
    embed: async () => vector(current.person),
  };
  const onStatus = ({ state }) => states.push(state);
  const outcome = await capture({
    frames,
    embedder,
    samples: 3,
    liveness: untilDone,
    timeoutMs: 10_000,
    onStatus,
    ...options,
  }).then(
    (embeddings) => embeddings.map((embedding) => embedding.indexOf(1)),
    (error) => (({ hint } = error), error.name === "FaceveilError" ? error.code : error.name),
  );
  return { outcome, states, hint, detected };
}

test.each([
  ["no_face", { faces: [] }],
  ["several_faces", { faces: [FACE, placed(100, 0, 0)] }],
  ["too_dark", { light: 20 }],
  ["too_dark", { light: 20, faces: [] }],
  ["too_far", { faces: [placed(60, 90, 90)] }],
  ["off_center", { faces: [placed(150, -40, 45)] }],
  ["look_straight", { faces: [FACE.with(2, [FACE[2][0] + 15, FACE[2][1]])] }],
])("%s yields nothing", async (hint, shot) => {
  const { outcome, states, hint: kept } = await play([shot], { liveness: false });
  expect([outcome, kept]).toEqual(["timeout", hint]);
  expect(new Set(states)).toEqual(new Set([hint]));
});

test.each([
  [35, 114],
  [55, 110],
  [128, 128],
  [220, 220],
])("a face of brightness %i reaches the detector at %i, and is sampled", async (light, normalised) => {
  const { outcome, detected } = await play([{ light }], { liveness: false });
  expect([outcome, ...new Set(detected)]).toEqual([[0, 0, 0], normalised]);
});

test("a picture that does not change is a frozen camera, unless it is black", async () => {
  expect((await play([{ frozen: true }])).outcome).toBe("camera_frozen");
  expect(await play([{ frozen: true, light: 0, faces: [] }])).toMatchObject({ outcome: "timeout", hint: "too_dark" });
});

test("the light failing during a check is named, and not the prompt", async () => {
  const { outcome, hint, states } = await play([...times(42, {}), { light: 20, person: 1 }]);
  expect([outcome, hint, states.at(-1)]).toEqual(["liveness_failed", "too_dark", "too_dark"]);
});

test("a moving face yields nothing", async () => {
  const shots = Array.from({ length: 60 }, (_, i) => ({ faces: [placed(150, 30 + 20 * (i % 2), 45)] }));
  const { outcome, states } = await play(shots, { liveness: false });
  expect([outcome, ...new Set(states)]).toEqual(["timeout", "hold_still"]);
});

test("samples that disagree are dropped", async () => {
  const { outcome } = await play([...times(3, { person: 0 }), { person: 1 }], { liveness: false });
  expect(outcome).toEqual([1, 1, 1]);
});

test.each([undefined, null])("a move is asked for when liveness is %s", async (liveness) => {
  const { outcome, states } = await play([{}], { liveness });
  expect(outcome).toBe("liveness_failed");
  expect(MOVES).toContain(states.at(-1));
});

test("a second face, or a lost one, costs the challenge one try and no more", async () => {
  const begin = vi.spyOn(Tries.prototype, "begin").mockResolvedValue();
  const crowd = { faces: [FACE, placed(100, 0, 0)] };
  const flicker = times(6, [...times(8, {}), crowd]).flat();
  expect(await play(flicker, { liveness: undefined })).toMatchObject({ outcome: "liveness_failed" });
  expect(await play([...times(9, {}), crowd], { liveness: undefined })).toMatchObject({ hint: "several_faces" });
  expect(begin).toHaveBeenCalledTimes(2);
  begin.mockRestore();
});

test("the challenge does not go on in much less light than its samples had", async () => {
  const shots = [...times(9, { light: 200 }), { light: 100 }];
  expect(await play(shots, { liveness: undefined })).toMatchObject({ outcome: "liveness_failed", hint: "too_dark" });
});

test("a signal ends a capture whose model hangs", async () => {
  const options = { embedder: { detect: () => new Promise(() => {}) }, signal: AbortSignal.timeout(10) };
  expect((await play([{}], options)).outcome).toBe("TimeoutError");
});

test("a turn by someone else never vouches for the first face", async () => {
  const photo = times(5, { person: 0 });
  expect((await play([...photo, { person: 1, done: true }, { person: 0 }])).outcome).toBe("liveness_failed");
  expect((await play([...photo, { person: 1, done: true }])).outcome).toEqual([1, 1, 1]);
});

test.each([
  ["a glimpse of no face does not", times(4, { faces: [] }), 1],
  ["a long absence does", times(12, { faces: [] }), 2],
  ["a second face does", [{ faces: [FACE, placed(100, 0, 0)] }], 2],
])("%s start the check over", async (_, interruption, starts) => {
  const liveness = vi.fn(untilDone);
  const { outcome } = await play([...times(5, {}), ...interruption, { done: true }], { liveness });
  expect(outcome).toEqual([0, 0, 0]);
  expect(liveness).toHaveBeenCalledTimes(starts);
});

test("a signal ends the capture", async () => {
  expect((await play([{}], { signal: AbortSignal.abort() })).outcome).toBe("AbortError");
});

test.each([
  ["one vector", () => vector(0)],
  ["nearly one vector", (frame) => Float32Array.of(1, frame.data[0] / 1e4)],
  ["zeros", () => new Float32Array(4)],
  ["NaN", (frame) => Float32Array.of(NaN, frame.data[0])],
  ["noise", vi.fn().mockReturnValueOnce(vector(0)).mockReturnValueOnce(vector(1)).mockReturnValueOnce(vector(2))],
])("the self-test refuses a model that gives %s", async (_, embed) => {
  await expect(selfTest({ embed })).rejects.toMatchObject({ code: "model_faulty" });
});

test("the self-test accepts a model that reuses its buffer", async () => {
  const buffer = new Float32Array(2);
  await expect(selfTest({ embed: (frame) => Object.assign(buffer, [100, frame.data[0]]) })).resolves.toBeUndefined();
});
