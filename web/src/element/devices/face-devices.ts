import { FaceveilError } from "../../client/errors.js";
import { callApplication, reasonOf } from "../callback.js";
import { BaseElement } from "../dom.js";
import { errorDetail } from "../events.js";
import { Texts } from "../language.js";
import { type ListenerMethod, reflectAttributes, upgradeProperties } from "../properties.js";
import { type GetDevices, listDevices, type RemoveDevice } from "./backend.js";
import { emit, type FaceDevicesEventMap } from "./events.js";
import { forgetKeys, forgetPasskey, heldIds } from "./keys.js";
import { findIn, initialState, keyOf, type Outcome, outcomeAfter, type State } from "./state.js";
import { DEFAULT_DEVICE_STRINGS, type DeviceStringKey, type DeviceStrings } from "./strings.js";
import { TRANSLATIONS } from "./translations/index.js";
import { View } from "./view.js";

const ATTRIBUTES = ["server", "user"] as const;
/** Each can change the list: a failed try may pause or lock a device. */
const LOGIN_EVENTS = ["enrolled", "signed-in", "confirmed", "error"];

export class FaceDevices extends BaseElement {
  static readonly observedAttributes = ATTRIBUTES;

  static {
    reflectAttributes(this.prototype, ATTRIBUTES);
  }

  /** The faceveil server's URL, as `<face-login>` has it. It finds this browser's keys, and gets no request. */
  declare server?: string;
  /** Whose devices `getDevices` gives. It is never shown. When it changes, the list is cleared and loaded again. */
  declare user?: string;
  declare addEventListener: ListenerMethod<FaceDevicesEventMap, AddEventListenerOptions>;
  declare removeEventListener: ListenerMethod<FaceDevicesEventMap, EventListenerOptions>;

  readonly #texts = new Texts<DeviceStringKey>(this, DEFAULT_DEVICE_STRINGS, TRANSLATIONS, () => this.#render());
  readonly #view = new View(this.attachShadow({ mode: "open" }), this.#texts, {
    ask: (chosen) => this.#state.removing || this.#update(this.#state, { chosen, outcome: undefined }),
    keep: () => this.#state.removing || this.#update(this.#state, { chosen: undefined }),
    remove: () => void this.#remove(),
    refresh: () => this.#state.loading || this.refresh(),
  });
  /** Another account gets another object, so that a late answer changes nothing on the screen. */
  #state = initialState();
  #getDevices: GetDevices | undefined;
  #removeDevice: RemoveDevice | undefined;
  #connection: AbortController | undefined;
  #load: { controller: AbortController; done: Promise<void> } | undefined;

  /** Gets the user's devices from your backend. */
  get getDevices(): GetDevices | undefined {
    return this.#getDevices;
  }

  set getDevices(get: GetDevices | undefined) {
    // Frameworks set a new function at each render, so only the first one loads the list.
    const first = !this.#getDevices && get;
    this.#getDevices = get;
    if (first) void this.refresh();
  }

  /** Has your backend revoke a credential, and throws if it refuses. Without it, the list has no buttons. */
  get removeDevice(): RemoveDevice | undefined {
    return this.#removeDevice;
  }

  set removeDevice(remove: RemoveDevice | undefined) {
    this.#removeDevice = remove;
    this.#render();
  }

  get strings(): DeviceStrings {
    return this.#texts.own;
  }

  set strings(strings: DeviceStrings | undefined) {
    this.#texts.own = strings ?? {};
    this.#render();
  }

  /** Loads the list again. It never rejects: a failure is shown, and is an event. */
  refresh(): Promise<void> {
    if (!this.#connection) return Promise.resolve();
    this.#load?.controller.abort();
    const controller = new AbortController();
    const { signal } = controller;
    const done = this.#loadList(this.#state, signal).then(() => (signal.aborted ? this.#load?.done : undefined));
    this.#load = { controller, done };
    return done;
  }

  connectedCallback(): void {
    upgradeProperties(this, [...ATTRIBUTES, "getDevices", "removeDevice", "strings"]);
    const { signal } = (this.#connection = new AbortController());
    const onLogin = (event: Event) => (event.composedPath()[0] as Element).localName === "face-login" && this.refresh();
    // In the capture phase, which an event passes through even if it does not bubble.
    for (const type of LOGIN_EVENTS) document.addEventListener(type, onLogin, { capture: true, signal });
    // Another tab may have enrolled, renewed or removed a device, and Back may restore a list from long ago.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh(), { signal });
    this.#texts.connect();
    void this.refresh();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    this.#connection = undefined;
    this.#load?.controller.abort();
    this.#load = undefined;
    this.#texts.disconnect();
  }

  attributeChangedCallback(_name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    this.#state = initialState();
    this.#render();
    void this.refresh();
  }

  async #loadList(state: State, signal: AbortSignal): Promise<void> {
    this.#update(state, { loading: true });
    // Whatever else the page sets in this turn comes first, and all of it makes one request.
    await Promise.resolve();
    try {
      const devices = await listDevices(this.#getDevices?.bind(this), signal);
      const server = this.#requireServer();
      const held = await heldIds(server);
      if (signal.aborted) return;
      const { outcome: before } = state;
      // Only a list's word is taken for this: keys that were still good cannot be brought back.
      if (before && before.kind !== "refused" && !findIn(devices, before.device)) {
        const { id, passkey } = before.device;
        if (passkey) await forgetPasskey(server, passkey.handle);
        else if (held.has(id)) await forgetKeys(server, id);
        if (signal.aborted) return;
      }
      const chosen = state.chosen && (findIn(devices, state.chosen) ?? (state.removing ? state.chosen : undefined));
      this.#settle(state, outcomeAfter(state, devices), { devices, held, chosen, loading: false, failure: undefined });
    } catch (error) {
      if (signal.aborted) return;
      this.#update(state, { loading: false, failure: { reason: reasonOf(error) } });
      emit(this, "error", errorDetail(error));
    }
  }

  async #remove(): Promise<void> {
    const state = this.#state;
    const [device, remove] = [state.chosen, this.#removeDevice];
    if (!device || !remove || state.removing) return;
    const unknown: Outcome = { kind: "unknown", device, current: state.held.has(device.id) };
    const reload = () => state === this.#state && this.refresh();
    this.#update(state, { removing: true });
    try {
      // Only the time limit ends this: a request that is given up may be carried out all the same.
      await callApplication("removeDevice", (signal) => remove.call(this, device.id, { signal }));
    } catch (error) {
      const reason = reasonOf(error);
      this.#settle(state, reason ? { ...unknown, kind: "refused", reason } : unknown);
      void reload();
      return emit(this, "error", errorDetail(error));
    }
    // A callback can return without having removed anything, so the list is asked first.
    state.outcome = unknown;
    await reload();
    if (state.outcome !== unknown) return;
    // No list came, as when the removal has ended the session. The application's word stands.
    const devices = state.devices?.filter((other) => keyOf(other) !== keyOf(device));
    this.#settle(state, { ...unknown, kind: "removed" }, { devices });
  }

  /** Shows what is now known of the last removal, which ends the wait for it. */
  #settle(state: State, outcome: Outcome | undefined, changes: Partial<State> = {}): void {
    const ended = outcome && state.removing && { chosen: undefined, removing: false };
    const news = outcome?.kind === "removed" && state.outcome?.kind !== "removed";
    this.#update(state, { ...changes, ...ended, outcome });
    if (news) emit(this, "removed", { device: outcome.device, current: outcome.current });
  }

  #requireServer(): string {
    if (this.server) return this.server;
    throw new FaceveilError("invalid_argument", "set the server attribute to the faceveil server's URL");
  }

  #update(state: State, changes: Partial<State>): void {
    Object.assign(state, changes);
    this.#render();
  }

  #render(): void {
    const state = this.#state;
    this.#view.render(state.removing ? { ...state, outcome: undefined } : state, !!this.#removeDevice);
  }
}
