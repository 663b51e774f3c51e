import type { Samples } from "./embedding.js";
import type { Api } from "./http.js";
import type { Instance } from "./instance.js";
import type { Store } from "./store.js";

/** What one call works with. The instance is wiped when it ends. */
export interface Session {
  api: Api;
  store: Store;
  wasm: Instance;
  signal: AbortSignal | undefined;
}

/** An enrolment or a sign-in. The samples are wiped when it ends. */
export interface Ceremony extends Session {
  samples: Samples;
}
