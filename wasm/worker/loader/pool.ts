import { Instance } from "./instance.js";
import { Unavailable } from "./unavailable.js";

export interface PoolLimits {
  /** How many instances may exist at once. With instanceBytes, this keeps an isolate under its 128 MB. */
  instances: number;
  /** An instance retires past this size, since wasm memory never shrinks. */
  instanceBytes: number;
  /** It also retires after this many jobs, which bounds any leak on the side of JavaScript. */
  instanceJobs: number;
  /** How many jobs may queue for an instance, and for how long. */
  waiting: number;
  waitMs: number;
}

/** Binds an instance that is already running. */
export type Spare = (env: object) => Instance;

/** A place in the pool or its queue. It lapses, since Cloudflare may end a request without running its cleanup. */
interface Claim {
  until: number;
}

interface Waiter extends Claim {
  admit(): void;
}

/** Lends each instance to one job at a time. An instance comes back only from a job that Go itself ended. */
export class Pool {
  readonly #idle: Instance[] = [];
  readonly #leases = new Set<Claim>();
  readonly #queue = new Set<Waiter>();
  #spare: Spare | undefined;

  constructor(
    readonly limits: PoolLimits,
    rehearsal?: Promise<{ spare?: Spare }>,
  ) {
    // No request waits for it, and so none depends on it.
    void rehearsal?.then(({ spare }) => (this.#spare = spare));
  }

  async run<T>(env: object, timeoutMs: number, job: (instance: Instance) => Promise<T>): Promise<T> {
    const lease = await this.#lease(timeoutMs);
    let instance: Instance | undefined;
    let sound = true;
    try {
      instance = this.#take(env);
      return await within(timeoutMs, job(instance), () => new Error(`no answer in ${timeoutMs} ms`));
    } catch (error) {
      sound = error instanceof Unavailable;
      throw error;
    } finally {
      if (this.#leases.delete(lease) && instance && sound && this.#fit(instance)) this.#idle.push(instance);
      this.#admit();
    }
  }

  async #lease(timeoutMs: number): Promise<Claim> {
    const busy = () => new Unavailable("the server is busy");
    const lease = { until: 0 };
    const { promise, resolve } = Promise.withResolvers<void>();
    const waiter = {
      until: Date.now() + this.limits.waitMs,
      admit: () => {
        lease.until = Date.now() + timeoutMs;
        this.#leases.add(lease);
        resolve();
      },
    };
    this.#queue.add(waiter);
    this.#admit();
    if (this.#leases.has(lease)) return lease;
    try {
      if (this.#queue.size > this.limits.waiting) throw busy();
      await within(this.limits.waitMs, promise, busy);
    } catch (error) {
      this.#queue.delete(waiter);
      if (!this.#leases.has(lease)) throw error;
    }
    return lease;
  }

  #admit(): void {
    const now = Date.now();
    for (const lease of this.#leases) if (lease.until < now) this.#leases.delete(lease);
    for (const waiter of this.#queue) {
      const lapsed = waiter.until < now;
      if (!lapsed && this.#leases.size >= this.limits.instances) return;
      this.#queue.delete(waiter);
      if (!lapsed) waiter.admit();
    }
  }

  // Cloudflare may keep an isolate when only its bindings change, and an old secret must not live on in it.
  #take(env: object): Instance {
    for (let instance; (instance = this.#idle.pop());) if (instance.env === env) return instance;
    const spare = this.#spare;
    this.#spare = undefined;
    return spare?.(env) ?? new Instance(env);
  }

  #fit(instance: Instance): boolean {
    return !instance.crashed && instance.jobs < this.limits.instanceJobs && instance.bytes <= this.limits.instanceBytes;
  }
}

async function within<T>(ms: number, work: Promise<T>, late: () => Error): Promise<T> {
  const { promise, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(late()), ms);
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
  }
}
