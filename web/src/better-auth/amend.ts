import type { AuthContext } from "better-auth";
import { createAuthMiddleware } from "better-auth/api";
import { erasingOnReset } from "./erasure.js";
import { recheckingDevices, recheckingStorage } from "./recheck.js";

const amended = new WeakSet<object>();

/** What `init` returns loses to the application's own options, and the adapter is made later. So both wait for first use. */
export const amendContext = {
  // With no fixed baseURL, each request has its own copy of the options.
  matcher: ({ context }: { context: Pick<AuthContext, "options"> }) => !amended.has(context.options),
  handler: createAuthMiddleware(async ({ context }) => {
    const { options, internalAdapter } = context;
    if (isNew(internalAdapter)) internalAdapter.findSession = recheckingDevices(context, internalAdapter.findSession);
    if (isNew(options)) {
      options.session = recheckingStorage(context, options.session);
      options.emailAndPassword = erasingOnReset(context, options.emailAndPassword);
    }
    // An earlier hook may have read the session, with neither check.
    if (context.session?.session.faceDevice) context.session = null;
  }),
};

const isNew = (part: object) => !amended.has(part) && amended.add(part);
