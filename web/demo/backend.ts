// The demo application's own routes, which cmd/faceveil/internal/demo serves.
import { Api } from "../src/client/http.js";
import type { CredentialInfo } from "../src/server/index.js";

export interface Model {
  model: string;
  dim: number;
}

const api = new Api({ server: "/demo/api" });

async function call<T>(route: string, request: object = {}): Promise<T> {
  return (await api.post<{ result: T }>(route, request, "result")).result;
}

export const backend = {
  models: (): Promise<Model[]> => call("models"),
  notice: (): Promise<string> => call("notice"),
  grant: (user: string): Promise<string> => call("grant", { user }),
  nonce: (): Promise<string> => call("nonce"),
  /** Returns the user whom the token signs in. */
  verify: (token: string, nonce: string): Promise<string> => call("verify", { token, nonce }),
  devices: (user: string): Promise<CredentialInfo[]> => call("devices", { user }),
  revoke: (user: string, credential: string): Promise<unknown> => call("revoke", { user, credential }),
};
