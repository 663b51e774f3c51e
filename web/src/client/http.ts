import { abortError, unlessAborted } from "./abort.js";
import { type ErrorDetails, FaceveilError, hasCode } from "./errors.js";

const DEFAULT_TIMEOUT_MS = 15_000;
const RETRY_DELAYS_MS = [250, 1000];

/** Resolves a URL against the page, as a folder, so that a path prefix survives when routes are added. */
export function folderUrl(name: string, value: string | URL): URL {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  const url = value !== undefined && URL.canParse(value, base) ? new URL(value, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new FaceveilError("invalid_argument", `${name} must be an http or https URL`);
  }
  return new URL(url.pathname.replace(/\/*$/, "/"), url.origin);
}

/** The folder that `faceveil-assets` filled. */
export function assetsUrl(assets: string | URL = "/faceveil/"): URL {
  return folderUrl("assets", assets);
}

/** Whether a request that failed in this way may have been carried out all the same. */
export function outcomeUnknown(error: unknown): boolean {
  return hasCode(error, "offline", "timeout", "aborted", "unavailable", "bad_response");
}

/** Repeats a request that is harmless to repeat, while the network or the server is down. */
export async function withRetries<T>(send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!hasCode(error, "offline", "unavailable")) throw error;
    }
    await unlessAborted(new Promise((resolve) => setTimeout(resolve, delay)), signal);
  }
  return send();
}

export interface Download {
  response: Response;
  body: ArrayBuffer;
}

/** Fetches a whole body within a time limit, and gives each way of failing its code. */
export async function download(url: URL, init: RequestInit, timeoutMs: number, send = fetch): Promise<Download> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = init.signal ? AbortSignal.any([init.signal, timeout]) : timeout;
  try {
    const response = await send(url, { ...init, signal });
    return { response, body: await response.arrayBuffer() };
  } catch (cause) {
    // Reading timeout here keeps it from being collected while AbortSignal.any holds it only weakly.
    if (timeout.aborted || signal.aborted) throw abortError(signal);
    const message = `cannot reach ${url.href}: the network is down, or CORS or the CSP stopped the request`;
    throw new FaceveilError("offline", message, { cause });
  }
}

export interface ApiOptions {
  server: string | URL;
  timeoutMs?: number;
  fetch?: typeof fetch;
}

/** The JSON routes of one server. */
export class Api {
  readonly url: URL;
  readonly timeoutMs: number;
  readonly #fetch: typeof fetch | undefined;
  readonly #headers: Record<string, string>;

  constructor(options: ApiOptions, headers: Record<string, string> = {}) {
    this.url = folderUrl("server", options.server);
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    if (!Number.isInteger(this.timeoutMs) || this.timeoutMs <= 0 || this.timeoutMs >= 2 ** 31) {
      throw new FaceveilError("invalid_argument", "timeoutMs must be a whole number of milliseconds above zero");
    }
    this.#fetch = options.fetch;
    this.#headers = headers;
  }

  /** `expected` is a field of the reply, which tells it from a 200 by something else at that URL. */
  post<Reply>(route: string, request: object, expected: keyof Reply, signal?: AbortSignal): Promise<Reply> {
    // The server ignores Content-Type, and setting it would add a CORS preflight to each request.
    return this.#send(route, { method: "POST", body: JSON.stringify(request), signal }, expected);
  }

  get<Reply>(route: string, expected: keyof Reply, signal?: AbortSignal): Promise<Reply> {
    return this.#send(route, { signal }, expected);
  }

  async #send<Reply>(route: string, request: RequestInit, expected: keyof Reply): Promise<Reply> {
    const url = new URL(route, this.url);
    // Following a redirect would hand the template to another address.
    const init: RequestInit = { ...request, headers: this.#headers, redirect: "manual" };
    const { response, body } = await download(url, init, this.timeoutMs, this.#fetch);
    const reply = parseObject(body);
    if (response.ok && expected in reply) return reply as Reply;
    if (!response.ok && typeof reply.code === "string" && typeof reply.message === "string") {
      const { retryAfter, attemptsLeft, reenroll, challenge } = reply as ErrorDetails;
      throw new FaceveilError(reply.code, reply.message, { retryAfter, attemptsLeft, reenroll, challenge });
    }
    const code = response.status >= 500 ? "unavailable" : "bad_response";
    const answer = response.type === "opaqueredirect" ? "a redirect" : `status ${response.status}`;
    throw new FaceveilError(code, `${url.href} gave ${answer}, and not the reply of a faceveil server`);
  }
}

function parseObject(body: ArrayBuffer): Record<string, unknown> {
  try {
    return { ...JSON.parse(new TextDecoder().decode(body)) };
  } catch {
    return {};
  }
}
