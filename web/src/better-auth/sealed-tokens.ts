// Better Auth lists each session with its token, and the bearer plugin accepts such a token. A face could then go on
// in a password's session. So a face sees the others' tokens sealed: good for /revoke-session, and for nothing else.
import type { HookEndpointContext, Session } from "better-auth";
import { createAuthMiddleware } from "better-auth/api";
import { symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";

const SEALED = "faceveil-sealed:";

export const sealTokens = {
  matcher: ({ path, context }: HookEndpointContext) => path === "/list-sessions" && context.hasPlugin("bearer"),
  handler: createAuthMiddleware(async (ctx) => {
    const { session: own, returned, secretConfig: key } = ctx.context;
    if (!own?.session.faceDevice || !Array.isArray(returned)) return;
    const seal = async (session: Session) =>
      session.token === own.session.token
        ? session
        : { ...session, token: SEALED + (await symmetricEncrypt({ key, data: session.token })) };
    return ctx.json(await Promise.all(returned.map(seal)));
  }),
};

export const unsealToken = {
  matcher: ({ path }: HookEndpointContext) => path === "/revoke-session",
  handler: createAuthMiddleware(async ({ body, context: { secretConfig: key } }) => {
    const sealed: unknown = body?.token;
    if (typeof sealed !== "string" || !sealed.startsWith(SEALED)) return;
    const token = await symmetricDecrypt({ key, data: sealed.slice(SEALED.length) }).catch(() => sealed);
    return { context: { body: { token } } };
  }),
};
