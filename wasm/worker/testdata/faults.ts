// The loader with small limits, on a D1 that misbehaves when asked about certain users, or while
// the variable WRITES names a fault.
import { type Context, createWorker } from "../loader/worker.js";

export { LogRelay } from "../loader/log.js";

interface Statement {
  bind(...args: unknown[]): { raw(): Promise<unknown> };
}

interface Env {
  DB: { prepare(query: string): Statement };
}

const stats = { started: 0, querying: 0, mostQuerying: 0 };

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(target, args) {
    stats.started++;
    return Reflect.construct(target, args);
  },
});

const worker = createWorker({
  instances: 2,
  instanceBytes: 24 << 20,
  instanceJobs: 50,
  waiting: 4,
  waitMs: 4000,
  requestMs: 6000,
  cronMs: 6000,
});

let queries = 0;
const lost = () => Promise.reject(new Error("D1_ERROR: Network connection lost."));

const faults: Record<string, (query: () => Promise<unknown>) => Promise<unknown>> = {
  error: () => Promise.reject(new Error("D1_ERROR: overloaded")),
  // The driver turns this into a panic.
  panic: () => {
    throw new Error("a synchronous failure");
  },
  // This unwinds Go's stack from the middle of a call.
  trap: async () => ({
    get length() {
      throw new Error("a failure in a getter");
    },
  }),
  // The first query after a rebind is lost, on its way there or back.
  dropped: (query) => (queries++ ? query() : lost()),
  unanswered: (query) => (queries++ ? query() : query().then(lost)),
  lost,
  hang: () => new Promise(() => {}),
  async slow(query) {
    stats.mostQuerying = Math.max(stats.mostQuerying, ++stats.querying);
    await new Promise((resolve) => setTimeout(resolve, 500));
    stats.querying--;
    return query();
  },
};

function withFaults({ DB, ...rest }: Env, changes: { WRITES?: string } = {}): Env {
  const prepare = (text: string): Statement => ({
    bind: (...args) => ({
      raw() {
        const statement = DB.prepare(text).bind(...args);
        const query = () => statement.raw();
        const names = text.includes("RETURNING") ? [changes.WRITES, ...args] : args;
        const fault = names.map((name) => faults[String(name)]).find(Boolean);
        return fault ? fault(query) : query();
      },
    }),
  });
  return { ...rest, ...changes, DB: { prepare } };
}

let env: Env | undefined;

export default {
  async fetch(request: Request, realEnv: Env, context: Context): Promise<Response> {
    env ??= withFaults(realEnv);
    switch (new URL(request.url).pathname) {
      case "/stats":
        break;
      case "/rebind":
        env = withFaults(realEnv, await request.json());
        queries = 0;
        break;
      case "/abandon": {
        // Replying now ends the request under the job's feet, as Cloudflare does past a limit: no cleanup runs.
        const init = { method: "POST", headers: request.headers, body: await request.text() };
        void worker.fetch(new Request(new URL("/v1/admin/credentials", request.url), init), env, {
          exports: context.exports,
          waitUntil() {},
        });
        await new Promise((resolve) => setTimeout(resolve, 100));
        break;
      }
      default:
        return worker.fetch(request, env, context);
    }
    return Response.json(stats);
  },
};
