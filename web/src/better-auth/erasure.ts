import type { BetterAuthOptions, HookEndpointContext, User } from "better-auth";
import { createAuthMiddleware, isAPIError } from "better-auth/api";
import { adminOf, type Context } from "./admin.js";
import { orRefusal } from "./refusals.js";
import { endSessions, sessionsOf } from "./sessions.js";

/** The last two fields are the two-factor and the anonymous plugin's. */
export type FaceUser = User & {
  faceErasureDue?: boolean | null;
  twoFactorEnabled?: boolean | null;
  isAnonymous?: boolean | null;
};

const erase = async (context: Context, id: string) => void (await orRefusal(context, adminOf(context).erase(id)));

/** Reads a user from the database, and first finishes any erasure that an outage put off. */
export async function settledUser(context: Context, id: string): Promise<FaceUser | null> {
  const user: FaceUser | null = await context.internalAdapter.findUserById(id);
  if (user?.faceErasureDue) {
    await erase(context, id);
    await context.internalAdapter.updateUser(id, { faceErasureDue: false });
  }
  return user;
}

/**
 * Whoever held an account before its owner took it back may have left a face, or a session that could enrol one.
 * An outage must not keep the owner out.
 */
async function takeBack(context: Context, id: string): Promise<void> {
  await context.internalAdapter.updateUser(id, { faceErasureDue: true });
  await endSessions(context, await sessionsOf(context, id));
  await settledUser(context, id).catch(() => context.logger.warn(`faceveil: will erase ${id}'s faces later`));
}

/** When one of these first proves an address, Better Auth drops the accounts and sessions of whoever claimed it. */
const PROVING_ROUTES = ["/magic-link/verify", "/sign-in/email-otp"];

export function erasingHooks(context: Context): NonNullable<BetterAuthOptions["databaseHooks"]>["user"] {
  // An anonymous user has no face, and is deleted in the middle of a sign-up, which must not wait for faceveil.
  const eraseUser = async ({ id, isAnonymous }: FaceUser) => (isAnonymous ? undefined : erase(context, id));
  const proving = new WeakSet<object>();
  return {
    delete: {
      // If this throws, the user stays. Otherwise nobody would be left to ask for the erasure again.
      before: eraseUser,
      // Cancels a grant that was issued in between. A failure is logged.
      after: (user) => eraseUser(user).catch(() => {}),
    },
    // Only the first hook sees the change, and only the second the user.
    update: {
      async before({ emailVerified }, ctx) {
        if (emailVerified && ctx && PROVING_ROUTES.includes(ctx.path)) proving.add(ctx);
      },
      async after(user, ctx) {
        if (ctx && proving.delete(ctx)) await takeBack(context, user.id);
      },
    },
  };
}

type PasswordOptions = BetterAuthOptions["emailAndPassword"];

export function erasingOnReset(context: Context, options: PasswordOptions): PasswordOptions {
  return {
    enabled: false,
    ...options,
    async onPasswordReset(reset, request) {
      await takeBack(context, reset.user.id);
      await options?.onPasswordReset?.(reset, request);
    },
  };
}

/** The admin plugin's reset does not call `onPasswordReset`. */
export const eraseOnAdminReset = {
  matcher: ({ path }: HookEndpointContext) => path === "/admin/set-user-password",
  handler: createAuthMiddleware(async ({ context, body }) => {
    if (!isAPIError(context.returned)) await takeBack(context, String(body.userId));
  }),
};
