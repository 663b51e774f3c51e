import type { Code } from "../../better-auth/refusals.js";

/** The plugin's refusals, and Better Auth's rate limit. */
export type Reason = Code | "RATE_LIMITED";
