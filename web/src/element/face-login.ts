import type { Embedder, Liveness } from "../camera/index.js";
import { unlessAborted } from "../client/abort.js";
import { type Client, createClient, FaceveilError } from "../client/index.js";
import { type Ceremony, enroll, signIn } from "./ceremony.js";
import { emit, type FaceLoginEventMap } from "./events.js";
import { onLeave } from "./leave.js";
import { Models } from "./models.js";
import { type State, type Status, statusOfError } from "./states.js";
import type { Strings } from "./strings.js";
import { View } from "./view.js";

const ATTRIBUTES = ["server", "assets", "mode", "user", "label", "timeout"] as const;

// A server that renders the page has no DOM to extend.
const Base = globalThis.HTMLElement ?? Object;

/** There is one camera, so a ceremony that starts ends the one before, on whichever element. */
let cancelLatest: (() => void) | undefined;

export class FaceLogin extends Base {
  static readonly observedAttributes = ATTRIBUTES;

  static {
    for (const name of ATTRIBUTES) {
      Object.defineProperty(this.prototype, name, {
        get(this: FaceLogin) {
          return this.getAttribute(name) ?? undefined;
        },
        set(this: FaceLogin, value: string | null | undefined) {
          if (value === undefined || value === null) this.removeAttribute(name);
          else this.setAttribute(name, value);
        },
      });
    }
  }

  // Declared and not initialised, which keeps values that a page set before the element was defined.
  /** The faceveil server's URL. */
  declare server?: string;
  /** The folder that `faceveil-assets` filled. The default is `/faceveil/`. */
  declare assets?: string;
  declare mode?: "sign-in" | "enroll";
  /** Who signs in. Without it the element asks, if this browser knows several people. */
  declare user?: string;
  /** Names this device in the user's list of credentials. */
  declare label?: string;
  /** Seconds that the camera may look. The default is 30. */
  declare timeout?: string;
  declare getGrant?: () => Promise<string> | string;
  declare getNonce?: (context: { user: string }) => Promise<string> | string;
  declare embedder?: Embedder;
  /** The default is a challenge of random moves. Only `false` turns the check off. */
  declare liveness?: Liveness | false;

  declare addEventListener: (<Type extends keyof FaceLoginEventMap>(
    type: Type,
    listener: (event: FaceLoginEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ) => void) &
    HTMLElement["addEventListener"];

  readonly #view = new View(this.attachShadow({ mode: "open" }), {
    start: (user) => void this.#run(user),
    reset: () => this.cancel(),
    otherWay: () => {
      this.cancel();
      if (this.mode !== "enroll") this.#show({ state: "other_way" });
      emit(this, "other-way", {});
    },
  });
  #strings: Strings = {};
  /** Unset while the element is idle. */
  #status: Status | undefined;
  #running: AbortController | undefined;

  get strings(): Strings {
    return this.#strings;
  }

  set strings(strings: Strings | undefined) {
    this.#strings = strings ?? {};
    this.#render();
  }

  get state(): State {
    return this.#status?.state ?? (this.mode === "enroll" ? "enroll" : "sign_in");
  }

  /** Opens the camera, so call it from a click or a key press. It never rejects: the outcome is an event. */
  start(): Promise<void> {
    return this.#run();
  }

  /** Stops the camera and returns to the first screen. */
  cancel(): void {
    this.#running?.abort();
    this.#running = undefined;
    if (this.#status) this.#show(undefined);
  }

  connectedCallback(): void {
    // A value that was set before the element was defined hides the setter.
    for (const name of [...ATTRIBUTES, "strings"]) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
    this.#render();
  }

  disconnectedCallback(): void {
    this.cancel();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before !== after && name !== "label" && name !== "timeout") this.cancel();
    this.#render();
  }

  async #run(chosenUser?: string): Promise<void> {
    if (this.#running || !this.isConnected) return;
    cancelLatest?.();
    const running = (this.#running = new AbortController());
    const { signal } = running;
    const cancel = (cancelLatest = () => void (signal.aborted || this.cancel()));
    // Once the camera is off, looking away should not lose an attempt that the server may have counted.
    onLeave(this, signal, () => ["sending", "renewing"].includes(this.state) || cancel());
    window.addEventListener("pagehide", cancel, { signal });

    const show = (status: Status) => void (signal.aborted || this.#show(status));
    show({ state: "starting" });
    const { status, announce } = await unlessAborted(this.#perform(signal, show, chosenUser), signal).catch(
      (cause: unknown) => this.#failure(cause, chosenUser !== undefined),
    );
    if (signal.aborted) return;
    // Ended first, so that a listener may start again.
    running.abort();
    this.#running = undefined;
    this.#show(status);
    announce?.();
  }

  async #perform(signal: AbortSignal, show: Ceremony["show"], chosenUser?: string): Promise<Outcome> {
    const { server, mode = "sign-in", liveness } = this;
    const assets = this.assets || undefined;
    const timeoutMs = this.timeout ? 1000 * Number(this.timeout) : undefined;
    if (!server) throw invalid("set the server attribute to the faceveil server's URL");
    if (mode !== "sign-in" && mode !== "enroll") throw invalid('mode must be "sign-in" or "enroll"');
    if (timeoutMs !== undefined && !(timeoutMs > 0)) throw invalid("timeout must be a number of seconds");
    const client = createClient({ server, assets });
    const models = new Models(this.embedder, assets);
    const ceremony = { client, models, liveness, video: this.#view.video, timeoutMs, signal, show };

    if (mode === "enroll") {
      const credential = await enroll(ceremony, () => this.getGrant?.() ?? "", this.label);
      return { status: { state: "enrolled" }, announce: () => emit(this, "enrolled", { credential }) };
    }
    const user = chosenUser ?? (this.user || undefined);
    const users = user === undefined ? await usersOf(client) : [];
    if (users.length > 1) return { status: { state: "choose_user", users } };
    const result = await signIn(ceremony, (context) => this.getNonce?.(context) ?? "", user);
    return {
      status: { state: "signed_in", warning: result.reenroll ? "warning.reenroll" : undefined },
      announce: () => emit(this, "signed-in", result),
    };
  }

  #failure(cause: unknown, shared: boolean): Outcome {
    const error = cause instanceof FaceveilError ? cause : new FaceveilError("failed", String(cause), { cause });
    return {
      status: { ...statusOfError(error), shared },
      announce: () => emit(this, "error", { code: error.code, message: error.message, hint: error.hint, error }),
    };
  }

  #show(status: Status | undefined): void {
    if (status?.state === this.state && status.progress === this.#status?.progress) return;
    this.#status = status;
    emit(this, "status", { state: this.state, message: this.#render(), progress: status?.progress });
  }

  #render(): string {
    return this.#view.render(this.#status ?? { state: this.state }, this.#strings, this.mode === "enroll");
  }
}

interface Outcome {
  status: Status;
  announce?: () => void;
}

function invalid(message: string): FaceveilError {
  return new FaceveilError("invalid_argument", message);
}

async function usersOf(client: Client): Promise<string[]> {
  return (await client.credentials()).map(({ user }) => user);
}
