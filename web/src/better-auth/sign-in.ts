import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { adminOf } from "./admin.js";
import { requireDevice } from "./devices.js";
import { nameTag } from "./enroll.js";
import type { FaceUser } from "./erasure.js";
import { browserOf, issueNonce, markBrowser, proof, spendNonce } from "./nonces.js";
import type { Settings } from "./options.js";
import { orRefusal, refusal } from "./refusals.js";

export const signInEndpoints = ({ replacesTwoFactor }: Settings) => ({
  beginFaceSignIn: createAuthEndpoint("/face/begin-sign-in", { method: "POST", requireHeaders: true }, async (ctx) =>
    ctx.json({ nonce: await issueNonce(ctx.context, ["sign-in", await markBrowser(ctx)]) }),
  ),

  signInFace: createAuthEndpoint(
    "/sign-in/face",
    { method: "POST", requireHeaders: true, body: proof },
    async (ctx) => {
      const { context } = ctx;
      const { token, nonce } = ctx.body;
      const browser = await browserOf(ctx);
      if (!browser) throw refusal("FACE_PROOF_REFUSED");
      const { user: id, device } = await orRefusal(context, adminOf(context).verify(token, { nonce }));
      await spendNonce(context, nonce, ["sign-in", browser]);

      const user: FaceUser | null = await context.internalAdapter.findUserById(id);
      if (!user) throw refusal("FACE_DEVICE_REMOVED");
      // The two-factor plugin guards only password routes, so a face would walk past it.
      if (user.twoFactorEnabled && !replacesTwoFactor) throw refusal("FACE_TWO_FACTOR");
      if (context.options.emailAndPassword?.requireEmailVerification && !user.emailVerified) {
        throw refusal("FACE_EMAIL_NOT_VERIFIED");
      }

      // The admin plugin refuses a banned user here.
      const session = await context.internalAdapter.createSession(id, false, { faceDevice: device }, true);
      if (!session) throw refusal("FACE_NOT_ALLOWED");
      // Checked after the session exists, so that a removal either finds the session or is found here.
      await requireDevice(context, id, device).catch(async (error: unknown) => {
        await context.internalAdapter.deleteSession(session.token);
        throw error;
      });
      await setSessionCookie(ctx, { session, user }, false);
      return ctx.json({ user: nameTag(user) });
    },
  ),
});
