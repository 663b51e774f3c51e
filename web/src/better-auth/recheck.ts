// Better Auth trusts a session until it expires. A face's session must not outlive its device.
import type { BetterAuthOptions, User } from "better-auth";
import { adminOf, type Context } from "./admin.js";
import { orRefusal } from "./refusals.js";
import { ANY_DEVICE, type FaceSession } from "./sessions.js";

const RECHECK_MS = 60_000;
/** A slower answer ends the session for the next request. */
const PATIENCE_MS = 1000;

type FindSession = Context["internalAdapter"]["findSession"];

/** Asks faceveil once a minute about each face's session that is in use. An outage ends none. */
export function recheckingDevices(context: Context, findSession: FindSession): FindSession {
  const checked = new Set<string>();
  let since = 0;

  function isDue({ token, faceDevice, createdAt }: FaceSession): boolean {
    const now = Date.now();
    if (!faceDevice || faceDevice === ANY_DEVICE || now - new Date(createdAt).getTime() < RECHECK_MS) return false;
    if (now - since >= RECHECK_MS) {
      checked.clear();
      since = now;
    }
    return !checked.has(token) && Boolean(checked.add(token));
  }

  async function endIfRevoked({ token, faceDevice, impersonatedBy, userId }: FaceSession): Promise<boolean> {
    const devices = await orRefusal(context, adminOf(context).credentials(impersonatedBy || userId));
    if (devices.some(({ device }) => device === faceDevice)) return false;
    await context.internalAdapter.deleteSession(token);
    return true;
  }

  return async (token) => {
    const found = await findSession(token);
    if (!found || !isDue(found.session)) return found;
    const patience = new Promise<false>((resolve) => setTimeout(resolve, PATIENCE_MS, false));
    return (await Promise.race([endIfRevoked(found.session).catch(() => false), patience])) ? null : found;
  };
}

/** A session in the cookie cache outlives its deletion. So a face's has the right version only while it is stored. */
export function recheckingStorage(context: Context, options: BetterAuthOptions["session"]) {
  if (!options?.cookieCache?.enabled) return options;
  const usual = options.cookieCache.version || "1";
  const version = async (session: FaceSession, user: User) => {
    if (session.faceDevice && !(await context.internalAdapter.findSession(session.token))) return crypto.randomUUID();
    return typeof usual === "function" ? usual(session, user) : usual;
  };
  return { ...options, cookieCache: { ...options.cookieCache, version } };
}
