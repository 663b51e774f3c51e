import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { obtain } from "./obtain.js";

const CONTENT = Buffer.from(Array.from({ length: 100_000 }, (_, i) => (i * i) % 251));
const sha256 = createHash("sha256").update(CONTENT).digest("hex");
const FILE = { repository: "maker/model", name: "model.onnx", bytes: CONTENT.length, sha256 };
const PATH = "/maker/model/resolve/main/model.onnx";

const home = vi.hoisted(() => ({ dir: "" }));
vi.mock("env-paths", () => ({ default: () => ({ cache: join(home.dir, "cache") }) }));

let hub, origin, answer, asked, shown;
beforeEach(async () => {
  home.dir = await mkdtemp(join(tmpdir(), "faceveil-"));
  [asked, shown, answer] = [[], "", (_, reply) => reply.end(CONTENT)];
  hub = createServer((request, reply) => {
    asked.push(request.url);
    answer(request, reply);
  });
  await once(hub.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${hub.address().port}`;
  vi.stubEnv("HF_ENDPOINT", `${origin}/`).stubEnv("FACEVEIL_MODELS", "").stubEnv("HF_HUB_OFFLINE", "");
  vi.spyOn(process.stderr, "write").mockImplementation((text) => Boolean((shown += text)));
});
afterEach(async () => {
  vi.restoreAllMocks().unstubAllEnvs().useRealTimers();
  hub.close().closeAllConnections();
  await rm(home.dir, { recursive: true });
});

const cached = () => readdir(join(home.dir, "cache")).catch(() => []);
const isContent = (bytes) => CONTENT.equals(bytes);

test("it follows a redirect, shows progress, and downloads once", async () => {
  answer = ({ url }, reply) => (url === PATH ? reply.writeHead(302, { Location: "/cdn" }).end() : reply.end(CONTENT));
  expect(await obtain(FILE)).toSatisfy(isContent);
  expect(shown).toMatch(/Downloading model\.onnx .* 100%/);
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect(await obtain(FILE)).toSatisfy(isContent);
  expect(asked).toEqual([PATH, "/cdn"]);
});

const hangUp = (_, reply) => {
  reply.writeHead(200, { "Content-Length": CONTENT.length });
  reply.write(CONTENT.subarray(0, 500), () => reply.destroy());
};

test.each([
  ["refuses", (_, reply) => reply.writeHead(403).end("no"), "status 403"],
  ["hangs up", hangUp, "closed"],
  ["truncates", (_, reply) => reply.end(CONTENT.subarray(0, 500)), "500 bytes in place of 100000"],
  ["corrupts", (_, reply) => reply.end(CONTENT.with(7, 255)), `SHA-256 is not ${sha256}`],
  ["never ends", (_, reply) => reply.write(Buffer.concat([CONTENT, CONTENT])), "more than 100000 bytes"],
  ["redirects in a circle", (_, reply) => reply.writeHead(302, { Location: PATH }).end(), "redirect count"],
])("a hub that %s gets an error that says what to do, and leaves nothing behind", async (_, fault, reason) => {
  const sound = answer;
  answer = fault;
  const { code, message } = await obtain(FILE).catch((error) => error);
  expect(code).toBe("model_unavailable");
  for (const part of [FILE.name, origin + PATH, "FACEVEIL_MODELS", reason]) expect(message).toContain(part);
  expect(await cached()).toEqual([]);
  answer = sound;
  expect(await obtain(FILE)).toSatisfy(isContent);
});

test("a hub that is down, or silent, is named", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  answer = () => vi.advanceTimersByTime(30_000);
  await expect(obtain(FILE)).rejects.toThrow("nothing arrived for 30 s");
  vi.useRealTimers();
  hub.close().closeAllConnections();
  await expect(obtain(FILE)).rejects.toThrow(/ECONNREFUSED.*FACEVEIL_MODELS/);
});

test("a mirror's password is not shown", async () => {
  vi.stubEnv("HF_ENDPOINT", origin.replace("//", "//user:hunter2@"));
  const message = await obtain(FILE).catch(inspect);
  expect(message).toContain(origin + PATH);
  expect(message).not.toContain("hunter2");
});

test("a damaged cache is replaced, also by two at once", async () => {
  await obtain(FILE);
  await writeFile(join(home.dir, "cache", FILE.name), CONTENT.with(7, 255));
  for (const content of await Promise.all([obtain(FILE), obtain(FILE)])) expect(content).toSatisfy(isContent);
  expect(await cached()).toEqual([FILE.name]);
});

test("a cache that cannot be written loses nothing", async () => {
  await writeFile(join(home.dir, "cache"), "");
  const warn = vi.spyOn(console, "error").mockReturnValue();
  expect(await obtain(FILE)).toSatisfy(isContent);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("downloaded again"));
  expect(await obtain(FILE)).toSatisfy(isContent);
  expect(asked).toHaveLength(1);
});

test("a named folder is checked too, and the hub is then never asked", async () => {
  vi.stubEnv("FACEVEIL_MODELS", home.dir);
  await expect(obtain(FILE)).rejects.toThrow(/model\.onnx from FACEVEIL_MODELS.*no such file.*resolve\/main/);
  await writeFile(join(home.dir, FILE.name), CONTENT.with(7, 255));
  await expect(obtain(FILE)).rejects.toThrow("SHA-256");
  await writeFile(join(home.dir, FILE.name), CONTENT);
  expect(await obtain(FILE)).toSatisfy(isContent);
  expect(asked).toEqual([]);
});

test("offline, the hub is never asked", async () => {
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(obtain(FILE)).rejects.toThrow("HF_HUB_OFFLINE");
  expect(asked).toEqual([]);
});
