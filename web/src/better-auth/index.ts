import type { BetterAuthPlugin } from "better-auth";
import { connect, missing } from "./admin.js";
import { amendContext } from "./amend.js";
import { confirmEndpoints } from "./confirm.js";
import { deviceEndpoints } from "./devices.js";
import { enrollEndpoints } from "./enroll.js";
import { eraseOnAdminReset, erasingHooks } from "./erasure.js";
import { type FaceveilOptions, settingsOf } from "./options.js";
import { ERROR_CODES } from "./refusals.js";
import { sealTokens, unsealToken } from "./sealed-tokens.js";
import { markingHooks } from "./sessions.js";
import { signInEndpoints } from "./sign-in.js";

export type { FaceveilOptions, Policy } from "./options.js";

/** Adds face enrolment, sign-in, confirmation and a list of devices to Better Auth. */
export function faceveil(options: FaceveilOptions) {
  const settings = settingsOf(options);
  return {
    id: "faceveil",
    $ERROR_CODES: ERROR_CODES,
    schema: {
      session: { fields: { faceDevice: { type: "string", required: false, input: false } } },
      user: { fields: { faceErasureDue: { type: "boolean", required: false, input: false, returned: false } } },
    },
    endpoints: {
      ...enrollEndpoints(settings),
      ...signInEndpoints(settings),
      ...confirmEndpoints(settings),
      ...deviceEndpoints(),
    },
    rateLimit: [
      { pathMatcher: (path) => path === "/face/grant", window: 60, max: 10 },
      { pathMatcher: (path) => path === "/sign-in/face" || path.startsWith("/face/"), window: 10, max: 20 },
    ],
    hooks: { before: [amendContext, unsealToken], after: [sealTokens, eraseOnAdminReset] },

    init(context): ReturnType<NonNullable<BetterAuthPlugin["init"]>> {
      if (!context.options.database)
        throw missing("give Better Auth a database: faceveil must be able to end sessions");
      return {
        context: connect(options, context),
        options: { databaseHooks: { user: erasingHooks(context), session: markingHooks } },
      };
    },
  } satisfies BetterAuthPlugin;
}
