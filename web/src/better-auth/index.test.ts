import { betterAuth, type BetterAuthOptions } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { afterEach, expect, test, vi } from "vitest";
import { faceveil } from "./index.js";

const server = "http://127.0.0.1";

afterEach(() => void vi.unstubAllEnvs());

test.each([{ minAgeSeconds: NaN }, { minAgeSeconds: "60" }, { freshSeconds: -1 }])("refuses %o", (policy) => {
  expect(() => faceveil({ server, ...(policy as object) })).toThrow(`${Object.keys(policy)[0]} must be a number`);
});

test.each<[string, BetterAuthOptions, string]>([
  ["give Better Auth a database", { database: undefined }, "token"],
  ["give faceveil the origin", { baseURL: { allowedHosts: ["localhost"] } }, "token"],
  ["set FACEVEIL_ADMIN_TOKEN", {}, ""],
])("says at the start: %s", async (advice, options, adminToken) => {
  vi.stubEnv("FACEVEIL_ADMIN_TOKEN", adminToken);
  const usual = { baseURL: "http://localhost:3000", database: memoryAdapter({}), telemetry: { enabled: false } };
  const auth = betterAuth({ ...usual, ...options, plugins: [faceveil({ server })] });
  await expect(auth.$context).rejects.toThrow(advice);
});
