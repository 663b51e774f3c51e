import type { Embedder } from "../camera/index.js";
import { type Client, type ClientOptions, createClient } from "../client/index.js";

type Hooks = Pick<ClientOptions, "nameOf" | "onPrompt">;

/** What one person's tries share, so that "Try again" needs no second passkey and no second prompt. */
export class Visit {
  /** An enrolment that waits for a press, which must lead to the prompt with no request in between. */
  ready: { grant: string; embedder: Embedder } | undefined;
  #client: Client | undefined;
  #hooks: Hooks = {};

  /** The options are those of the first try, since a change of them ends the visit. The hooks are this try's. */
  client(options: ClientOptions, hooks: Hooks): Client {
    this.#hooks = hooks;
    return (this.#client ??= createClient({
      ...options,
      nameOf: (user) => this.#hooks.nameOf?.(user),
      onPrompt: (prompt) => this.#hooks.onPrompt?.(prompt),
    }));
  }

  end(): void {
    this.#client?.lock();
    this.#client = this.ready = undefined;
  }
}
