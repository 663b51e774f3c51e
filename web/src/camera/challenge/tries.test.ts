import "fake-indexeddb/auto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Tries } from "./tries.js";

const DAY = 86_400;
const pass = (seconds) => vi.setSystemTime(Date.now() + 1000 * seconds);

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());

async function failed(count, tries = new Tries(crypto.randomUUID())) {
  for (let i = 0; i < count; i++) {
    pass(await tries.wait());
    await tries.begin();
  }
  return tries;
}

test("waits start at the fifth failure, and grow to a day", async () => {
  const [tries, waits] = [await failed(3), []];
  for (let i = 0; i < 9; i++) waits.push(await (await failed(1, tries)).wait());
  expect(waits).toEqual([0, 30, 120, 480, 1920, 7680, 30_720, DAY, DAY]);
  await expect(tries.begin()).rejects.toMatchObject({ code: "wait", retryAfter: DAY });
});

test("a forger who never rests gets 11 tries on the first day", async () => {
  const [tries, end] = [await failed(0), Date.now() + 1000 * DAY];
  let count = 0;
  while ((await failed(1, tries)) && Date.now() < end) count++;
  expect(count).toBe(11);
});

test("tabs that start at once are all counted", async () => {
  const results = await Promise.allSettled(Array.from({ length: 9 }, () => new Tries("shared").begin()));
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(5);
});

test("a stranger's live face does not clear a credential's failures, but a sign-in does", async () => {
  const tries = await failed(5);
  await tries.pass();
  expect(await (await failed(1, tries)).wait()).toBe(30);
  await tries.clear();
  expect(await (await failed(4, tries)).wait()).toBe(0);
});

test("failures are forgotten after a week", async () => {
  const tries = await failed(4);
  pass(7 * DAY);
  expect(await (await failed(4, tries)).wait()).toBe(0);
});

test("a clock that is put back makes no wait longer", async () => {
  const tries = await failed(5);
  pass(-365 * DAY);
  expect(await tries.wait()).toBe(30);
  pass(30);
  expect(await tries.wait()).toBe(0);
});
