// The benchmark's peer. It asks the rate limiter and makes the queries that record.ts saw of a sign-in, and logs
// a line, as the audit does. It has no cryptography and no match.
interface Query {
  text: string;
  args: unknown[];
}

interface Env {
  DB: { prepare(text: string): { bind(...args: unknown[]): { raw(): Promise<unknown[]> } } };
  RATE_LIMITER: { limit(options: { key: string }): Promise<unknown> };
  /** Those of an isolate's first sign-in. A later one makes only the last two. */
  QUERIES: Query[];
}

let place = 0;

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    await request.text();
    await env.RATE_LIMITER.limit({ key: request.headers.get("Cf-Connecting-Ip") ?? "" });
    const queries = place ? env.QUERIES.slice(-2) : env.QUERIES;
    place = Math.max(place + 1, Date.now() * 1000);
    for (const { text, args } of queries) {
      // An attempt is counted only if its challenge is newer than the last.
      const statement = env.DB.prepare(text).bind(...(text.startsWith("UPDATE") ? args.with(1, place) : args));
      const [row] = await statement.raw();
      if (!row) return new Response(`no row from ${text}`, { status: 500 });
    }
    console.log(JSON.stringify({ event: "sign_in" }));
    return Response.json({});
  },
};
