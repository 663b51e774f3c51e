import { createAuthEndpoint } from "better-auth/api";
import * as z from "zod";
import { adminOf } from "./admin.js";
import { devicesOf, requireDevice } from "./devices.js";
import { issueNonce, proof, spendNonce } from "./nonces.js";
import type { Settings } from "./options.js";
import { orRefusal, tooRecent } from "./refusals.js";
import { requireSession } from "./sessions.js";

const action = z.string().min(1).max(1000);

export const confirmEndpoints = ({ minAgeSeconds }: Settings) => ({
  beginFaceConfirmation: createAuthEndpoint(
    "/face/begin-confirmation",
    { method: "POST", requireHeaders: true, body: z.object({ action }) },
    async (ctx) => {
      const { session, user } = await requireSession(ctx);
      // Spares the user a pose that cannot count. The token's own age is what decides.
      const enrolments = (await devicesOf(ctx.context, user.id)).map(({ createdAt }) => createdAt);
      const wait = minAgeSeconds - (Date.now() - Math.min(...enrolments)) / 1000;
      if (minAgeSeconds > 0 && enrolments.length > 0 && wait > 0) throw tooRecent(wait);
      return ctx.json({ nonce: await issueNonce(ctx.context, ["confirm", session.token, ctx.body.action]) });
    },
  ),

  /**
   * Throws an `APIError` unless the session's user has just confirmed this very text, and succeeds only once.
   * Build `action` on the server from what you are about to do. It has no route: call it from your own.
   */
  confirmFace: createAuthEndpoint.serverOnly(
    { method: "POST", requireHeaders: true, body: proof.extend({ action }) },
    async (ctx) => {
      const { session, user } = await requireSession(ctx);
      const { token, nonce } = ctx.body;
      const expected = { nonce, user: user.id, minAgeSeconds };
      const { device } = await orRefusal(ctx.context, adminOf(ctx.context).verify(token, expected));
      await spendNonce(ctx.context, nonce, ["confirm", session.token, ctx.body.action]);
      await requireDevice(ctx.context, user.id, device);
      return { user, device };
    },
  ),
});
