// The application that e2e/auth tests: real Better Auth with the plugin, and a few routes under /test/ to look inside.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { DatabaseSync } from "node:sqlite";
import { oauthProvider } from "@better-auth/oauth-provider";
import { betterAuth, type BetterAuthOptions } from "better-auth";
import { createAuthMiddleware, getSessionFromCtx, isAPIError } from "better-auth/api";
import { getCookieCache } from "better-auth/cookies";
import { getMigrations } from "better-auth/db/migration";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import {
  admin,
  anonymous,
  bearer,
  deviceAuthorization,
  emailOTP,
  jwt,
  magicLink,
  twoFactor,
} from "better-auth/plugins";
import { type AdminOptions, createAdmin } from "../../server/index.js";
import { faceveil, type Policy } from "../index.js";
import { memoryStorage } from "./storage.js";

const config: {
  port: string;
  database: string;
  /** The folder in which `pg` is installed, if the database is PostgreSQL. */
  pg?: string;
  admin: AdminOptions;
  readyAdmin?: boolean;
  policy?: Policy;
  secondaryStorage?: boolean;
  provider?: boolean;
  /** Adds a hook that reads the session before any plugin has run. */
  earlyHook?: boolean;
  options?: BetterAuthOptions;
} = JSON.parse(process.argv[2]!);

/** The token of the last email that would have been sent. */
let mailed = "";
let resets = 0;
const send = async ({ token }: { token: string }) => void (mailed = token);

const options = {
  baseURL: config.admin.origin,
  secret: "Kq3vXw8ZpL1nR7tYb5HcJ9mD2fGs6AeU",
  telemetry: { enabled: false },
  database: config.pg
    ? new (createRequire(`${config.pg}/`)("pg").Pool)({ connectionString: config.database })
    : new DatabaseSync(config.database, { timeout: 5000 }),
  secondaryStorage: config.secondaryStorage ? memoryStorage() : undefined,
  hooks: config.earlyHook ? { before: createAuthMiddleware(async (ctx) => void (await getSessionFromCtx(ctx))) } : {},
  user: { deleteUser: { enabled: true } },
  ...config.options,
  emailAndPassword: {
    enabled: true,
    // scrypt would be most of the tests' time.
    password: { hash: async (password) => password, verify: async ({ hash, password }) => hash === password },
    sendResetPassword: send,
    onPasswordReset: async () => void resets++,
    ...config.options?.emailAndPassword,
  },
  plugins: [
    admin(),
    anonymous(),
    bearer(),
    emailOTP({ sendVerificationOTP: ({ otp }) => send({ token: otp }) }),
    twoFactor(),
    magicLink({ sendMagicLink: send }),
    deviceAuthorization({ interval: "0s" }),
    faceveil({ ...config.policy, ...(config.readyAdmin ? { admin: createAdmin(config.admin) } : config.admin) }),
    ...(config.provider ? [jwt(), oauthProvider({ loginPage: "/sign-in", consentPage: "/consent" })] : []),
  ],
} satisfies BetterAuthOptions;

await (await getMigrations(options)).runMigrations();
const auth = betterAuth(options);
const { adapter, internalAdapter } = await auth.$context;

const routes: Record<string, (body: never, headers: Headers) => unknown> = {
  confirm: (body: { token: string; nonce: string; action: string }, headers) => auth.api.confirmFace({ body, headers }),
  "cookie-cache": (config: { version: string }, headers) =>
    getCookieCache(headers, { ...config, secret: options.secret }),
  mailed: () => ({ token: mailed, resets }),
  count: async (query: Parameters<typeof adapter.count>[0]) => ({ count: await adapter.count(query) }),
  update: async (query: Parameters<typeof adapter.updateMany>[0]) => ({ count: await adapter.updateMany(query) }),
  "delete-rows": async (query: Parameters<typeof adapter.deleteMany>[0]) => adapter.deleteMany(query).then(() => ({})),
  "delete-user": async ({ id }: { id: string }) => internalAdapter.deleteUser(id).then(() => ({})),
};

const handleAuth = toNodeHandler(auth);
createServer(async (request, response) => {
  const route = routes[request.url!.replace("/test/", "")];
  if (!route) return handleAuth(request, response);
  try {
    response.end(JSON.stringify(await route((await json(request)) as never, fromNodeHeaders(request.headers))));
  } catch (error) {
    response.statusCode = isAPIError(error) ? error.statusCode : 500;
    response.end(JSON.stringify(isAPIError(error) ? error.body : { message: String(error) }));
  }
}).listen(Number(config.port), "127.0.0.1");
