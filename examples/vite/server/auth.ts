import { randomBytes } from "node:crypto";
import { betterAuth, type BetterAuthOptions } from "better-auth";
import { getMigrations } from "better-auth/db/migration";
import { faceveil } from "faceveil/better-auth";
import { database, minAgeSeconds, origin, server } from "./settings.ts";

const options = {
  baseURL: origin,
  // With no lasting secret, a restart signs everyone out.
  secret: process.env.BETTER_AUTH_SECRET ?? randomBytes(32).toString("base64"),
  telemetry: { enabled: false },
  database,
  emailAndPassword: { enabled: true },
  databaseHooks: { user: { create: { before: async ({ name }) => ({ data: { name: name.trim() } }) } } },
  plugins: [faceveil({ server, minAgeSeconds, consent: "example-1" })],
} satisfies BetterAuthOptions;

await (await getMigrations(options)).runMigrations();

export const auth = betterAuth(options);
