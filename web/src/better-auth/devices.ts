import { createAuthEndpoint } from "better-auth/api";
import * as z from "zod";
import type { CredentialInfo } from "../server/index.js";
import { adminOf, type Context } from "./admin.js";
import { settledUser } from "./erasure.js";
import { orRefusal, refusal } from "./refusals.js";
import { ANY_DEVICE, endSessions, requireSession, sessionsOf } from "./sessions.js";

export async function devicesOf(context: Context, userId: string): Promise<CredentialInfo[]> {
  if (!(await settledUser(context, userId))) return [];
  return orRefusal(context, adminOf(context).credentials(userId));
}

/** A token lives for a minute, and its device may have been removed since. */
export async function requireDevice(context: Context, userId: string, device: string): Promise<void> {
  const devices = await devicesOf(context, userId);
  if (!devices.some((live) => live.device === device)) throw refusal("FACE_DEVICE_REMOVED");
}

/** Also catches up with devices that were replaced by a new enrolment, or revoked at the faceveil server. */
async function listAndEndStraySessions(context: Context, userId: string): Promise<CredentialInfo[]> {
  // Sessions first: read second, they could include one from a device that is newer than the list.
  const sessions = await sessionsOf(context, userId);
  const devices = await devicesOf(context, userId);
  const live = new Set([ANY_DEVICE, ...devices.map(({ device }) => device)]);
  const strays = sessions.filter(({ faceDevice }) => faceDevice && !live.has(faceDevice));
  await endSessions(context, strays);
  return devices;
}

export const deviceEndpoints = () => ({
  listFaceDevices: createAuthEndpoint("/face/list-devices", { method: "GET", requireHeaders: true }, async (ctx) => {
    const { user } = await requireSession(ctx);
    ctx.setHeader("Cache-Control", "no-store");
    return ctx.json(await listAndEndStraySessions(ctx.context, user.id));
  }),

  removeFaceDevice: createAuthEndpoint(
    "/face/remove-device",
    { method: "POST", requireHeaders: true, body: z.object({ id: z.string().regex(/^\w{1,64}$/) }) },
    async (ctx) => {
      const { user } = await requireSession(ctx);
      const removed = await orRefusal(ctx.context, adminOf(ctx.context).revoke(user.id, ctx.body.id));
      const sessions = await sessionsOf(ctx.context, user.id);
      const approved = sessions.filter(({ faceDevice }) => faceDevice === ANY_DEVICE);
      await endSessions(ctx.context, approved);
      await listAndEndStraySessions(ctx.context, user.id);
      return ctx.json({ removed });
    },
  ),
});
