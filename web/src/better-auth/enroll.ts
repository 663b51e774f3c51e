import type { User } from "better-auth";
import { createAuthEndpoint } from "better-auth/api";
import { adminOf } from "./admin.js";
import { settledUser } from "./erasure.js";
import type { Settings } from "./options.js";
import { orRefusal, refusal } from "./refusals.js";
import { requireSession } from "./sessions.js";

/** What a shared browser shows in place of the user's id. */
export const nameTag = ({ id, name, email }: User) => ({ id, name: name?.trim() || email });

export const enrollEndpoints = ({ freshSeconds, consent }: Settings) => ({
  createFaceGrant: createAuthEndpoint("/face/grant", { method: "POST", requireHeaders: true }, async (ctx) => {
    const { session } = await requireSession(ctx);
    if (session.impersonatedBy) throw refusal("FACE_IMPERSONATED");
    // A face that could add faces would survive its own removal, and could renew that right for ever.
    const ageSeconds = (Date.now() - new Date(session.createdAt).getTime()) / 1000;
    if (session.faceDevice || !(ageSeconds < freshSeconds)) throw refusal("FACE_SESSION_NOT_FRESH");
    const user = await settledUser(ctx.context, session.userId);
    if (!user) throw refusal("FACE_SIGNED_OUT");
    // The face would be the only way in, and would be erased when its user signs up.
    if (user.isAnonymous) throw refusal("FACE_ANONYMOUS");
    const grant = await orRefusal(ctx.context, adminOf(ctx.context).grant(user.id, { consent }));
    // A password reset ends the sessions and then cancels the grants, so it finds this grant or is found here.
    await requireSession(ctx);
    return ctx.json({ grant, user: nameTag(user) });
  }),
});
