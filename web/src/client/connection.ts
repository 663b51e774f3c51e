import type { Session } from "./ceremony.js";
import { FaceveilError } from "./errors.js";
import { Api } from "./http.js";
import { Instance } from "./instance.js";
import { loadModule } from "./module.js";
import { Store } from "./store.js";
import { requireSupportedBrowser } from "./support.js";
import type { ClientOptions } from "./types.js";

/**
 * A client's server, storage and module.
 * A relative URL cannot be resolved while a server renders the page, so each waits for its first use.
 */
export class Connection {
  readonly #options: ClientOptions;
  #api: Api | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** Throws unless the browser and the options will do. */
  check(): Api {
    requireSupportedBrowser();
    checkOptions(this.#options);
    return (this.#api ??= new Api(this.#options));
  }

  get api(): Api {
    return this.check();
  }

  get store(): Store {
    return new Store(this.api.url.href, this.#options.keys);
  }

  loadModule(signal: AbortSignal | undefined): Promise<WebAssembly.Module> {
    return loadModule(this.#options.assets, signal);
  }

  async inSession<T>(signal: AbortSignal | undefined, work: (session: Session) => Promise<T>): Promise<T> {
    const { api, store } = this;
    const wasm = await Instance.start(await this.loadModule(signal));
    try {
      return await work({ api, store, wasm, signal });
    } finally {
      wasm.destroy();
    }
  }
}

/** A misspelt option must not leave keys in the browser. */
function checkOptions({ keys = "device", remember = false, nameOf, onPrompt }: ClientOptions): void {
  if (keys !== "device" && keys !== "passkey") {
    throw new FaceveilError("invalid_argument", 'keys must be "device" or "passkey"');
  }
  if (typeof remember !== "boolean") throw new FaceveilError("invalid_argument", "remember must be true or false");
  if ([nameOf, onPrompt].some((hook) => hook !== undefined && typeof hook !== "function")) {
    throw new FaceveilError("invalid_argument", "nameOf and onPrompt must be functions");
  }
}
