// The Worker, with a record at /steps of each request that it has served and each query that this made.
import worker from "../loader/index.js";
import type { Context } from "../loader/worker.js";

export { LogRelay } from "../loader/log.js";

interface Env {
  DB: { prepare(text: string): { bind(...args: unknown[]): { raw(): Promise<unknown> } } };
}

const steps: object[] = [];
let queries: { text: string; args: unknown[]; result: string }[] = [];
let env: Env | undefined;

function recorded({ DB, ...rest }: Env): Env {
  const prepare = (text: string) => ({
    bind: (...args: unknown[]) => ({
      async raw() {
        const statement = DB.prepare(text).bind(...args);
        const result = await statement.raw();
        queries.push({ text, args, result: JSON.stringify(result) });
        return result;
      },
    }),
  });
  return { ...rest, DB: { prepare } };
}

export default {
  async fetch(request: Request, realEnv: Env, context: Context): Promise<Response> {
    const path = new URL(request.url).pathname;
    if (path === "/steps") return Response.json(steps);
    const [body, seconds] = [await request.clone().text(), Math.floor(Date.now() / 1000)];
    queries = [];
    const reply = await worker.fetch(request, (env ??= recorded(realEnv)), context);
    steps.push({ seconds, method: request.method, path, body, queries, status: reply.status });
    return reply;
  },
};
