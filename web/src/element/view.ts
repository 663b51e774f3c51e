import { adopt, html, ignoreRepeats, setText, svg } from "./dom.js";
import { formatWait } from "./duration.js";
import { ICONS } from "./icons.js";
import type { Texts } from "./language.js";
import { lookOf, type Mode, offersOtherWay, passkeyVariant, type Status } from "./states.js";
import type { StringKey } from "./strings.js";
import { STYLES } from "./styles.js";

export interface Actions {
  start(user?: string): void;
  reset(): void;
  otherWay(): void;
  nameOf(user: string): string;
}

export interface Context {
  mode: Mode;
  action: string | undefined;
  /** The page has moved on to another action, which a new try would confirm in place of this one. */
  changed: boolean;
  passkey: boolean;
}

const OTHER_WAYS = {
  enroll: "button.skip",
  confirm: "button.confirm_other_way",
  "sign-in": "button.other_way",
} as const;
/** Their help says to sign in another way, which whoever confirms has done. */
const NEEDS_SET_UP = new Set(["not_enrolled", "revoked", "disabled", "outdated"]);
const CIRCLE = { cx: "50", cy: "50", r: "49", pathLength: "1" };
const SPOKEN_STEP_SECONDS = 15;
const DRAWING = { viewBox: "0 0 48 48", "aria-hidden": "true" };

/** The element's shadow tree. It draws a status, and knows nothing of how one leads to the next. */
export class View {
  readonly video = html("video", { part: "video", "aria-hidden": "true", disablepictureinpicture: "" });
  readonly #icon = svg("path", {});
  readonly #ring = svg(
    "svg",
    { class: "ring", part: "progress", viewBox: "0 0 100 100", role: "progressbar" },
    svg("circle", { class: "track", ...CIRCLE }),
    svg("circle", { class: "bar", ...CIRCLE }),
  );
  readonly #viewport = html(
    "div",
    { class: "viewport", part: "viewport" },
    svg("svg", { class: "icon", part: "icon", ...DRAWING }, this.#icon),
    this.video,
    this.#ring,
    svg("svg", { class: "arrow", part: "arrow", ...DRAWING }, svg("path", { d: ICONS.arrow })),
  );
  readonly #title = html("p", { class: "title", part: "title", id: "title" });
  readonly #help = html("p", { class: "help", part: "help" });
  readonly #advice = html("p", { class: "advice", part: "advice" });
  readonly #action = html("p", { class: "action", part: "action", id: "action", dir: "auto" });
  readonly #slot = html("slot", {});
  readonly #consent = html("div", { class: "consent", part: "consent", id: "consent" }, this.#slot);
  readonly #users = html("div", {
    class: "users",
    part: "users",
    role: "group",
    "aria-labelledby": "title",
    hidden: "",
  });
  // One button plays every part, so that the focus never has to move.
  readonly #button = html("button", { part: "button", type: "button" });
  readonly #otherWay = html("button", { class: "other-way", part: "other-way", type: "button" });
  readonly #card = html(
    "div",
    { class: "card", role: "group" },
    this.#action,
    this.#viewport,
    html("div", { class: "message", part: "message", role: "status" }, this.#title, this.#help, this.#advice),
    this.#consent,
    this.#users,
    this.#button,
    this.#otherWay,
  );
  readonly #root: ShadowRoot;
  readonly #texts: Texts<StringKey>;
  readonly #actions: Actions;
  #shownUsers: Status["users"];
  #countdown: ReturnType<typeof setTimeout> | undefined;

  constructor(root: ShadowRoot, texts: Texts<StringKey>, actions: Actions) {
    this.#root = root;
    this.#actions = actions;
    this.#texts = texts;
    adopt(root, STYLES);
    root.append(this.#card);
    this.#otherWay.addEventListener("click", () => actions.otherWay());
    this.video.addEventListener("playing", () => this.#viewport.classList.add("live"));
    this.video.addEventListener("emptied", () => this.#viewport.classList.remove("live"));
    this.#slot.addEventListener("slotchange", () => {
      const filled = this.#slot.assignedNodes({ flatten: true }).some((node) => node.textContent?.trim());
      this.#consent.classList.toggle("filled", filled);
    });
    ignoreRepeats(this.#button, this.#otherWay, this.#users);
  }

  /** Returns the headline. */
  render(status: Status, context: Context): string {
    const { state, progress } = status;
    const { tone, icon } = lookOf(state);
    const idle = state === "sign_in" || state === "enroll" || state === "confirm";
    Object.assign(this.#card.dataset, { state, tone });
    this.#card.setAttribute("part", `card ${tone}`);
    this.#card.ariaLabel = this.#texts.get("label.widget");
    this.#texts.mark(this.#card);
    this.#icon.setAttribute("d", ICONS[status.variant === "unreachable" ? "alert" : icon]);
    this.#consent.hidden = !idle;
    showText(this.#action, context.mode === "confirm" ? context.action : undefined);

    const spinning = tone === "busy" && progress === undefined;
    this.#viewport.classList.toggle("spinning", spinning);
    this.#ring.style.setProperty("--progress", String(spinning ? 0.2 : (progress ?? Number(tone === "success"))));
    this.#ring.ariaLabel = this.#texts.get("label.progress");
    this.#ring.ariaHidden = String(tone !== "busy");
    this.#ring.ariaValueNow = progress === undefined ? null : String(Math.round(100 * progress));

    this.#button.setAttribute("aria-describedby", idle ? "action consent" : "action");
    this.#renderButton(status, context);
    this.#renderOtherWay(status, context);
    this.#renderUsers(status.users);
    const variant = (context.passkey && passkeyVariant(state)) || status.variant;
    return this.#renderMessage({ ...status, variant }, context);
  }

  #renderMessage({ state, hint, variant, warning, reason, advise }: Status, { mode }: Context): string {
    const texts = this.#texts;
    const replaced = (name: string) => Object.hasOwn(texts.own, name);
    const key = hint ?? (variant && (replaced(variant) || !replaced(state)) ? variant : state);
    const title = texts.find(key) ?? key;
    setText(this.#title, title);
    const signedIn = mode === "confirm" && NEEDS_SET_UP.has(state) && !replaced(`${key}.help`);
    setText(this.#help, reason ?? texts.find(signedIn ? "advice.set_up" : (warning ?? `${key}.help`)) ?? "");
    // The warning and the help for a wait say as much already.
    const advice = advise && warning !== "warning.few_tries" && state !== "wait";
    showText(this.#advice, advice ? texts.get("advice.other_way") : undefined);
    return title;
  }

  #renderButton(status: Status, context: Context): void {
    clearTimeout(this.#countdown);
    const usual = lookOf(status.state).button;
    // With a passkey, the prompt comes before the camera.
    const prompts = usual === "enroll" && context.passkey && !Object.hasOwn(this.#texts.own, "button.enroll");
    const button = usual === "retry" && context.changed ? "back" : prompts ? "continue" : usual;
    const seconds = Math.ceil(((status.retryAt ?? 0) - Date.now()) / 1000);
    const waiting = seconds > 0;
    const blocked = waiting ? !status.shared : button === "busy";
    const starts = !waiting && ["sign_in", "enroll", "confirm", "continue", "retry"].includes(button);
    const label = (left: number) =>
      waiting
        ? this.#texts.get(blocked ? "button.wait" : "button.wait_or_back", {
            time: formatWait(left, this.#texts.locale),
          })
        : this.#texts.get(`button.${button}`);
    setText(this.#button, label(seconds));
    // A screen reader speaks each new name of the focused button, so the name counts down in long steps.
    const spoken = waiting ? label(SPOKEN_STEP_SECONDS * Math.ceil(seconds / SPOKEN_STEP_SECONDS)) : null;
    if (this.#button.ariaLabel !== spoken) this.#button.ariaLabel = spoken;
    this.#button.classList.toggle("primary", starts && !status.advise);
    // Not `disabled`, which would drop the focus.
    this.#button.ariaDisabled = String(blocked);
    this.#button.onclick = () => {
      if (starts) this.#actions.start();
      else if (!blocked) this.#actions.reset();
    };
    if (waiting) this.#countdown = setTimeout(() => this.#renderButton(status, context), 1000);
  }

  #renderOtherWay({ state, advise = false }: Status, { mode }: Context): void {
    const offered = offersOtherWay(state);
    if (!offered && this.#root.activeElement === this.#otherWay) this.#button.focus();
    this.#otherWay.hidden = !offered;
    this.#otherWay.classList.toggle("primary", advise);
    setText(this.#otherWay, this.#texts.get(OTHER_WAYS[mode] ?? "button.other_way"));
  }

  #renderUsers(users: Status["users"]): void {
    if (users === this.#shownUsers) return;
    this.#shownUsers = users;
    const hadFocus = this.#root.activeElement !== null;
    const buttons = (users ?? []).map((user) => {
      const button = html("button", { part: "user", type: "button", dir: "auto" }, this.#actions.nameOf(user));
      button.onclick = () => this.#actions.start(user);
      return button;
    });
    this.#users.replaceChildren(...buttons);
    this.#users.hidden = buttons.length === 0;
    if (hadFocus) (buttons[0] ?? this.#button).focus();
  }
}

function showText(element: HTMLElement, text = ""): void {
  setText(element, text);
  element.hidden = text === "";
}
