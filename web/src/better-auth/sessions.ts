import type { BetterAuthOptions, GenericEndpointContext, Session, User } from "better-auth";
import { getAuthoritativeSessionFromCtx } from "better-auth/api";
import type { Context } from "./admin.js";
import { refusal } from "./refusals.js";

/** `faceDevice` is the device whose face began the session. `impersonatedBy` is the admin plugin's. */
export type FaceSession = Session & { faceDevice?: string | null; impersonatedBy?: string | null };

/** The `faceDevice` of a session that another session approved, which may have been any of the user's faces. */
export const ANY_DEVICE = "any";

/** Reads the session from storage, and never from the cookie cache. */
export async function requireSession(ctx: GenericEndpointContext): Promise<{ session: FaceSession; user: User }> {
  const found = await getAuthoritativeSessionFromCtx(ctx);
  if (!found) throw refusal("FACE_SIGNED_OUT");
  return found;
}

/** The user's own sessions, without those of impersonators. */
export async function sessionsOf({ options, adapter, internalAdapter }: Context, id: string): Promise<FaceSession[]> {
  // listSessions stops at the adapter's default of 100 rows, and a thief could bury a session under that many.
  const sessions: FaceSession[] =
    options.secondaryStorage && !options.session?.storeSessionInDatabase
      ? await internalAdapter.listSessions(id)
      : await adapter.findMany({ model: "session", where: [{ field: "userId", value: id }], limit: 2 ** 31 - 1 });
  return sessions.filter(({ impersonatedBy }) => !impersonatedBy);
}

export async function endSessions({ internalAdapter }: Context, sessions: FaceSession[]): Promise<void> {
  for (const { token } of sessions) await internalAdapter.deleteSession(token);
}

/** A session that a face's session begins must not pass for a password's. */
export const markingHooks = {
  create: {
    async before(_, ctx) {
      if (ctx?.path === "/device/token") return { data: { faceDevice: ANY_DEVICE } };
      const faceDevice = ctx?.path === "/admin/impersonate-user" && ctx.context.session?.session.faceDevice;
      return faceDevice ? { data: { faceDevice } } : undefined;
    },
  },
} satisfies NonNullable<BetterAuthOptions["databaseHooks"]>["session"];
