import { DatabaseSync } from "node:sqlite";

export const port = Number(process.env.PORT ?? 3000);
export const origin = process.env.ORIGIN ?? `http://localhost:${port}`;
export const server = process.env.FACEVEIL_URL ?? "http://localhost:8080";
export const minAgeSeconds = process.env.MIN_AGE_SECONDS ? Number(process.env.MIN_AGE_SECONDS) : undefined;

export const database = new DatabaseSync("bank.db");
