import { type AuthContext, env } from "better-auth";
import { FaceveilError } from "../client/errors.js";
import { type Admin, createAdmin } from "../server/index.js";
import type { FaceveilOptions } from "./options.js";

/** Short enough for a refusal to reach the element before it gives up waiting. */
const TIMEOUT_MS = 5000;

export type Context = Pick<AuthContext, "options" | "adapter" | "internalAdapter" | "logger">;

/** What the plugin's `init` adds to Better Auth's context. */
export function connect(options: FaceveilOptions, { baseURL }: AuthContext): { faceveilAdmin: Admin } {
  if ("admin" in options) return { faceveilAdmin: options.admin };
  const { origin = baseURL, adminToken = env.FACEVEIL_ADMIN_TOKEN, timeoutMs = TIMEOUT_MS } = options;
  if (!origin) throw missing("give faceveil the origin of your pages, or Better Auth one fixed baseURL");
  if (!adminToken?.trim()) throw missing("set FACEVEIL_ADMIN_TOKEN, or give faceveil an adminToken");
  return { faceveilAdmin: createAdmin({ ...options, origin, adminToken, timeoutMs }) };
}

export const adminOf = (context: Context) => (context as Context & ReturnType<typeof connect>).faceveilAdmin;

export const missing = (advice: string) => new FaceveilError("invalid_argument", advice);
