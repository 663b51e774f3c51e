import { FaceDevices } from "./devices/index.js";
import { FaceLogin } from "./face-login.js";

export * from "./devices/index.js";
export type { FaceLoginDetails, FaceLoginEventMap } from "./events.js";
export { FaceLogin };
export type { NonceContext, TokenContext, TokenHook } from "./hook.js";
export type { Mode, State } from "./states.js";
export { DEFAULT_STRINGS, type Strings } from "./strings.js";

declare global {
  interface HTMLElementTagNameMap {
    "face-devices": FaceDevices;
    "face-login": FaceLogin;
  }
}

// There is no registry on a server, and a page may hold two copies of the package.
for (const [tag, element] of Object.entries({ "face-login": FaceLogin, "face-devices": FaceDevices })) {
  if (globalThis.customElements && !customElements.get(tag)) customElements.define(tag, element);
}
