import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { expect, onTestFinished, test, vi } from "vitest";
import { faceveil } from "./index.js";

test("a session in use costs one question a minute, and ends within a minute of a revocation", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  let credentials = [{ device: "laptop" }];
  const fetch = vi.fn(async () => Response.json({ credentials }));
  const auth = betterAuth({
    baseURL: "http://localhost:3000",
    database: memoryAdapter({ user: [], session: [] }),
    telemetry: { enabled: false },
    plugins: [faceveil({ server: "http://127.0.0.1", adminToken: "token", fetch })],
  });
  await auth.api.ok();
  const { internalAdapter } = await auth.$context;
  const user = await internalAdapter.createUser({ name: "User", email: "user@example.com" }, { method: "admin" });
  const { token } = await internalAdapter.createSession(user.id, false, { faceDevice: "laptop" });
  const livesAfter = async (seconds: number) => {
    vi.setSystemTime(Date.now() + 1000 * seconds);
    return (await internalAdapter.findSession(token)) !== null;
  };

  for (let second = 1; second <= 180; second++) expect(await livesAfter(1)).toBe(true);
  expect(fetch).toHaveBeenCalledTimes(3);
  credentials = [];
  expect(await livesAfter(60)).toBe(false);
});
