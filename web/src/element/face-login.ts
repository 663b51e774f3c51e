import type { Embedder, Liveness } from "../camera/index.js";
import { formatDate } from "../client/date.js";
import { deviceName } from "./device-name.js";
import { BaseElement } from "./dom.js";
import { emit, type FaceLoginEventMap } from "./events.js";
import { hookOfListener, isHookListener, type NonceContext, type TokenHook } from "./hook.js";
import { Texts } from "./language.js";
import { onLeave } from "./leave.js";
import { perform, type Settings } from "./perform.js";
import { declareProperties, reflectAttributes, reflectFlags, upgradeProperties } from "./properties.js";
import { idleState, isPrompt, isSent, type Mode, type State, type Status } from "./states.js";
import { DEFAULT_STRINGS, type StringKey, type Strings } from "./strings.js";
import { TRANSLATIONS } from "./translations/index.js";
import { View } from "./view.js";
import { Visit } from "./visit.js";
import { warmUp } from "./warm.js";

const ATTRIBUTES = ["server", "assets", "mode", "user", "action", "label", "timeout", "keys"] as const;
const FLAGS = ["remember"] as const;
const PROPERTIES = ["getGrant", "getNonce", "onToken", "nameOf", "embedder", "liveness"] as const;
const REFUSALS_BEFORE_ADVICE = 2;

/** There is one camera, so a ceremony that starts ends the one before, on whichever element. */
let cancelLatest: (() => void) | undefined;

export class FaceLogin extends BaseElement {
  static readonly observedAttributes = [...ATTRIBUTES, ...FLAGS];

  static {
    reflectAttributes(this.prototype, ATTRIBUTES);
    reflectFlags(this.prototype, FLAGS);
    declareProperties(this.prototype, PROPERTIES);
  }

  /** The faceveil server's URL. */
  declare server?: string;
  /** The folder that `faceveil-assets` filled. The default is `/faceveil/`. */
  declare assets?: string;
  declare mode?: Mode;
  /** Who signs in or confirms. Without it a sign-in asks, if this browser knows several people. */
  declare user?: string;
  /** With `mode="confirm"`: what is being confirmed, such as "Pay €20 to Bo". */
  declare action?: string;
  /** Names this device in the user's list of credentials. The default is like "Chrome on Windows". */
  declare label?: string;
  /** Seconds that the camera may look. The default is 30. */
  declare timeout?: string;
  /** Where the keys are. With `passkey`, one enrolment serves every device that has the passkey. */
  declare keys?: "device" | "passkey";
  /** With `keys="passkey"`: store the keys in this browser, so that later sign-ins need no prompt. */
  declare remember: boolean;
  declare getGrant?: (context: { signal: AbortSignal }) => Promise<string> | string;
  declare getNonce?: (context: NonceContext) => Promise<string> | string;
  /** Sends the token to your backend. Success shows only once it has returned. */
  declare onToken?: TokenHook;
  /** What to call a user whose id is not meant for people. */
  declare nameOf?: (user: string) => string | undefined;
  declare embedder?: Embedder;
  /** The default is a challenge of random moves. Only `false` turns the check off. */
  declare liveness?: Liveness | false;

  readonly #texts = new Texts<StringKey>(this, DEFAULT_STRINGS, TRANSLATIONS, () => this.#render());
  readonly #view = new View(this.attachShadow({ mode: "open" }), this.#texts, {
    start: (user) => void this.#run(user),
    reset: () => this.cancel(),
    otherWay: () => {
      this.cancel();
      if (this.mode !== "enroll") this.#show({ state: "other_way" });
      emit(this, "other-way", {});
    },
    nameOf: (user) => this.#nameOf(user),
  });
  readonly #visit = new Visit();
  /** Unset while the element is idle. */
  #status: Status | undefined;
  #running: AbortController | undefined;
  #warming: AbortController | undefined;
  /** The action that the latest ceremony began with. */
  #fixedAction: string | undefined;
  /** Since the last success. */
  #refusals = 0;
  #hookListener: [type: string, listener: unknown] | undefined;
  /** Back can restore the page as it was left, with a result that is no longer true. */
  readonly #onPageHide = () => this.cancel();

  get strings(): Strings {
    return this.#texts.own;
  }

  set strings(strings: Strings | undefined) {
    this.#texts.own = strings ?? {};
    this.#render();
  }

  get state(): State {
    return this.#status?.state ?? idleState(this.mode);
  }

  /** Opens the camera, so call it from a click or a key press. It never rejects: the outcome is an event. */
  start(): Promise<void> {
    return this.#run();
  }

  /** Stops the camera and returns to the first screen. An `onToken` that has been called runs to its end. */
  cancel(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.#visit.end();
    if (this.#status) this.#show(undefined);
  }

  override addEventListener<Type extends keyof FaceLoginEventMap>(
    type: Type,
    listener: (event: FaceLoginEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void;
  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void {
    const [type, listener] = args;
    if (isHookListener(type)) this.#hookListener = [type, listener];
    else super.addEventListener(type, listener!, args[2]);
  }

  override removeEventListener<Type extends keyof FaceLoginEventMap>(
    type: Type,
    listener: (event: FaceLoginEventMap[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  override removeEventListener(...args: Parameters<EventTarget["removeEventListener"]>): void;
  override removeEventListener(...args: Parameters<EventTarget["removeEventListener"]>): void {
    const [type, listener] = args;
    if (isHookListener(type) && listener === this.#hookListener?.[1]) this.#hookListener = undefined;
    else super.removeEventListener(type, listener!, args[2]);
  }

  connectedCallback(): void {
    upgradeProperties(this, [...ATTRIBUTES, ...FLAGS, "strings"]);
    window.addEventListener("pagehide", this.#onPageHide);
    this.#texts.connect();
    this.#render();
    this.#warming = new AbortController();
    void warmUp(this, () => this.#settings(undefined), this.#warming.signal);
  }

  disconnectedCallback(): void {
    window.removeEventListener("pagehide", this.#onPageHide);
    this.#warming?.abort();
    this.#texts.disconnect();
    this.cancel();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before === after || name === "label" || name === "timeout") return;
    if (name !== "action") this.#refusals = 0;
    // A ceremony keeps the action that it began with, but a result must not stand beside another.
    if (name !== "action" || !this.#running) this.cancel();
    this.#render();
  }

  async #run(chosenUser?: string): Promise<void> {
    if (this.#running || !this.isConnected) return;
    cancelLatest?.();
    this.#warming?.abort();
    const running = (this.#running = new AbortController());
    const { signal } = running;
    cancelLatest = () => void (signal.aborted || this.state === "finishing" || this.cancel());
    // Once the camera is off, looking away should not lose an attempt that the server may have counted.
    // A phone may hide the page behind its passkey prompt.
    onLeave(this, signal, () => isSent(this.state) || (isPrompt(this.state) && document.hidden) || this.cancel());
    this.#fixedAction = this.action;

    const { status, event, delivered } = await perform(() => this.#settings(chosenUser), {
      video: this.#view.video,
      visit: this.#visit,
      signal,
      show: (step) => void (signal.aborted || this.#show(step)),
    });
    if (signal.aborted && !delivered) return;
    if (!signal.aborted) {
      // Ended first, so that a listener may start again.
      running.abort();
      this.#running = undefined;
      if (status.refusal) this.#refusals++;
      else if (event && event[0] !== "error") this.#refusals = 0;
      const advise = status.refusal && this.#refusals >= REFUSALS_BEFORE_ADVICE;
      this.#show({ ...status, advise, shared: chosenUser !== undefined });
    }
    if (event) emit(this, ...event);
  }

  #settings(chosenUser: string | undefined): Settings {
    const { server, mode = "sign-in", timeout, embedder, liveness, keys, remember } = this;
    const onToken = this.onToken ?? (this.#hookListener && hookOfListener(...this.#hookListener));
    const bound = <F>(callback: F): F => (typeof callback === "function" ? callback.bind(this) : callback);
    return {
      server,
      mode,
      timeout,
      liveness,
      keys,
      remember,
      embedder: embedder ?? undefined,
      assets: this.assets || undefined,
      user: chosenUser ?? (this.user || undefined),
      action: mode === "confirm" ? this.#fixedAction : undefined,
      label: this.label || deviceName(navigator, (names) => this.#texts.get("label.device", names)),
      nameOf: (user) =>
        this.#texts.get("label.passkey", {
          name: this.#nameOf(user),
          date: formatDate(Date.now(), this.#texts.locale),
        }),
      getGrant: bound(this.getGrant),
      getNonce: bound(this.getNonce),
      onToken: bound(onToken),
    };
  }

  #show(status: Status | undefined): void {
    if (status?.state === this.state && status.progress === this.#status?.progress) return;
    this.#status = status;
    emit(this, "status", { state: this.state, message: this.#render(), progress: status?.progress });
  }

  #nameOf(user: string): string {
    return this.nameOf?.(user) || user;
  }

  #render(): string {
    const { mode = "sign-in" } = this;
    const action = this.#status ? this.#fixedAction : this.action;
    const context = { mode, action, changed: action !== this.action, passkey: this.keys === "passkey" };
    return this.#view.render(this.#status ?? { state: this.state }, context);
  }
}
