import type { BetterAuthClientPlugin, BetterFetch } from "better-auth/client";
import type { faceveil } from "../better-auth/index.js";
import type { CredentialInfo } from "../server/index.js";
import { nameOf, rememberName, rememberNameBesideKeys } from "./names.js";
import { requester } from "./request.js";

export interface FaceveilClientOptions {
  /** The faceveil server's URL, as the browser reaches it. */
  server: string;
  /** The folder that `faceveil-assets` filled. The default is `/faceveil/`. */
  assets?: string;
  /** With `passkey`, one enrolment serves every device that has the passkey. The default is `device`. */
  keys?: "device" | "passkey";
  /** With `keys: "passkey"`: store the keys in the browser, so that later sign-ins need no prompt. */
  remember?: boolean;
}

type Call<Fields = unknown> = Fields & { signal: AbortSignal };
type User = { id: string };
type Named = User & { name: string };

/** Adds `face` to Better Auth's client. Each of its functions returns the props of one element. */
export function faceveilClient({ server, assets, keys, remember }: FaceveilClientOptions) {
  const login = { server, assets, keys, remember };
  return {
    id: "faceveil",
    $InferServerPlugin: {} as ReturnType<typeof faceveil>,
    // Left to inference, the published type would name a package that this one does not depend on.
    getActions($fetch: BetterFetch, $store) {
      const request = requester($fetch, $store);
      const nonceFrom = async (...args: Parameters<typeof request>) =>
        (await request<{ nonce: string }>(...args)).nonce;

      // Made once, so that props stay equal from one render to the next.
      const getGrant = async ({ signal }: Call) => {
        const { grant, user } = await request<{ grant: string; user: Named }>("/face/grant", {}, signal);
        rememberName(user);
        return grant;
      };
      const beginSignIn = ({ signal }: Call) => nonceFrom("/face/begin-sign-in", {}, signal);
      const finishSignIn = async ({ token, nonce, signal }: Call<{ token: string; nonce: string }>) => {
        // The OAuth provider may answer with a redirect in place of the user.
        const { user } = await request<{ user?: Named }>("/sign-in/face", { token, nonce }, signal);
        if (user) rememberNameBesideKeys(server, user).catch(() => {});
        $store.notify("$sessionSignal");
      };
      const beginConfirmation = ({ action, signal }: Call<{ action?: string }>) =>
        nonceFrom("/face/begin-confirmation", { action }, signal);
      const getDevices = ({ signal }: Call) => request<CredentialInfo[]>("/face/list-devices", undefined, signal);
      const removeDevice = async (id: string, { signal }: Call) => {
        await request("/face/remove-device", { id }, signal);
        // This session may have been that device's.
        $store.notify("$sessionSignal");
      };

      return {
        face: {
          /** For `<FaceLogin>`. Better Auth's session updates by itself afterwards. */
          signIn: () => ({
            ...login,
            mode: "sign-in" as const,
            nameOf,
            getNonce: beginSignIn,
            onToken: finishSignIn,
          }),
          /** For `<FaceLogin>`, while a user is signed in. */
          enroll: () => ({ ...login, mode: "enroll" as const, nameOf, getGrant }),
          /** For `<FaceLogin>`. Add `action`, and an `onToken` that sends `token` and `nonce` to your own route. */
          confirm: (user: User) => ({
            ...login,
            mode: "confirm" as const,
            user: user.id,
            getNonce: beginConfirmation,
          }),
          /** For `<FaceDevices>`. */
          devices: (user: User) => ({ server, user: user.id, getDevices, removeDevice }),
        },
      };
    },
  } satisfies BetterAuthClientPlugin;
}
