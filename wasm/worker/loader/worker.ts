import { readAhead } from "./body.js";
import type { Instance } from "./instance.js";
import { JobLog, type Relay } from "./log.js";
import { Pool, type PoolLimits } from "./pool.js";
import type { Rehearsal } from "./rehearsal.js";
import { toResponse } from "./unavailable.js";

export interface Limits extends PoolLimits {
  /** How long an instance may work on a request, and on the cron trigger. */
  requestMs: number;
  cronMs: number;
}

export interface Context {
  waitUntil(promise: Promise<unknown>): void;
  exports: { LogRelay: Relay };
}

export function createWorker(limits: Limits, rehearsal?: Promise<Rehearsal>) {
  const pool = new Pool(limits, rehearsal);
  function run<T>(env: object, context: Context, ms: number, job: (instance: Instance, log: JobLog) => Promise<T>) {
    const log = new JobLog(context.exports.LogRelay);
    return pool.run(env, ms, (instance) => job(instance, log)).finally(() => log.flush());
  }
  return {
    async fetch(request: Request, env: object, context: Context): Promise<Response> {
      try {
        const body = await readAhead(request);
        const reply = run(env, context, limits.requestMs, (instance, log) => instance.serve(request, body, log));
        // A client that leaves must neither strand an instance nor keep a counted attempt out of the audit log.
        context.waitUntil(reply.catch(() => {}));
        return new Response(...(await reply));
      } catch (error) {
        return toResponse(error);
      }
    },

    async scheduled(_event: unknown, env: object, context: Context): Promise<void> {
      await run(env, context, limits.cronMs, (instance, log) => instance.expire(log));
    },
  };
}
