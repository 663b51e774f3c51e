import { readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import type { Frame } from "../camera/embedder.js";
import type * as Register from "../camera/register.js";
import type { Outcome } from "./stage.js";

vi.setConfig({ testTimeout: 1_200_000 });

vi.mock(import("../camera/pixels.js"), async (original) => {
  const [module, { fingerprint, remembered }] = await Promise.all([original(), import("./memory.js")]);
  const key = (frame: Frame, ...rest: unknown[]) => [fingerprint(frame), ...rest].join();
  return { ...module, warp: remembered(key, module.warp, 1000), cropFace: remembered(key, module.cropFace, 1000) };
});

vi.mock(import("../camera/exposure.js"), async (original) => {
  const [module, { fingerprint, remembered }] = await Promise.all([original(), import("./memory.js")]);
  const key = (frame: Frame, face: unknown) => [fingerprint(frame), face].join();
  return { highlight: remembered(key, module.highlight), normalise: remembered(key, module.normalise, 200) };
});

vi.mock(import("../camera/register.js"), async (original) => {
  const [module, { fingerprint, remembered }] = await Promise.all([original(), import("./memory.js")]);
  const register: typeof Register.register = remembered(
    (reference, view, { sites }, guesses) =>
      [fingerprint(reference.frame), reference.face, fingerprint(view.frame), view.face, sites.length, guesses].join(),
    module.register,
  );
  return { ...module, register };
});

export function passes(outcomes: Outcome[]): Outcome[] {
  return outcomes.filter(({ result }) => result === "passed");
}

export function medianSeconds(outcomes: Outcome[]): number {
  return outcomes.map(({ ms }) => ms / 1000).sort((a, b) => a - b)[outcomes.length >> 1]!;
}

export function manualSays(text: string): void {
  const page = "docs/evaluation.md";
  expect.soft(readFileSync(`../${page}`, "utf8").includes(text), `${page} must say: ${text}`).toBe(true);
}
