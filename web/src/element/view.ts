import { html, setText, svg } from "./dom.js";
import { ICONS } from "./icons.js";
import { lookOf, offersOtherWay, type Status } from "./states.js";
import { lookUp, type Strings } from "./strings.js";
import { STYLES } from "./styles.js";

export interface Actions {
  start(user?: string): void;
  reset(): void;
  otherWay(): void;
}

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
    this.#viewport,
    html("div", { class: "message", part: "message", role: "status" }, this.#title, this.#help),
    this.#consent,
    this.#users,
    this.#button,
    this.#otherWay,
  );
  readonly #root: ShadowRoot;
  readonly #actions: Actions;
  #shownUsers: Status["users"];
  #countdown: ReturnType<typeof setTimeout> | undefined;

  constructor(root: ShadowRoot, actions: Actions) {
    this.#root = root;
    this.#actions = actions;
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    root.adoptedStyleSheets = [sheet];
    root.append(this.#card);
    this.#otherWay.addEventListener("click", () => actions.otherWay());
    this.video.addEventListener("playing", () => this.#viewport.classList.add("live"));
    this.video.addEventListener("emptied", () => this.#viewport.classList.remove("live"));
    this.#slot.addEventListener("slotchange", () => {
      const filled = this.#slot.assignedNodes({ flatten: true }).some((node) => node.textContent?.trim());
      this.#consent.classList.toggle("filled", filled);
    });
    // A press changes what the buttons do, so the rest of a double click or of a held key would undo it, or pick a user.
    for (const buttons of [this.#button, this.#otherWay, this.#users] as HTMLElement[]) {
      buttons.addEventListener("click", (event) => event.detail > 1 && event.stopImmediatePropagation(), true);
      buttons.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    }
  }

  /** Returns the headline. */
  render(status: Status, strings: Strings, enrolling: boolean): string {
    const { state, progress, hint = state } = status;
    const { tone, icon, button } = lookOf(state);
    const title = lookUp(strings, hint) ?? hint;
    Object.assign(this.#card.dataset, { state, tone });
    this.#card.setAttribute("part", `card ${tone}`);
    this.#card.ariaLabel = lookUp(strings, "label.widget")!;
    this.#icon.setAttribute("d", ICONS[icon]);
    setText(this.#title, title);
    setText(this.#help, lookUp(strings, status.warning ?? `${hint}.help`) ?? "");
    this.#consent.hidden = button !== "sign_in" && button !== "enroll";

    const spinning = tone === "busy" && progress === undefined;
    this.#viewport.classList.toggle("spinning", spinning);
    this.#ring.style.setProperty("--progress", String(spinning ? 0.2 : (progress ?? Number(tone === "success"))));
    this.#ring.ariaLabel = lookUp(strings, "label.progress")!;
    this.#ring.ariaHidden = String(tone !== "busy");
    this.#ring.ariaValueNow = progress === undefined ? null : String(Math.round(100 * progress));

    this.#renderButton(status, strings);
    this.#renderOtherWay(status, strings, enrolling);
    this.#renderUsers(status.users);
    return title;
  }

  #renderButton(status: Status, strings: Strings): void {
    clearTimeout(this.#countdown);
    const { button } = lookOf(status.state);
    const seconds = Math.ceil(((status.retryAt ?? 0) - Date.now()) / 1000);
    const waiting = seconds > 0;
    const blocked = waiting && !status.shared;
    const starts = !waiting && (button === "sign_in" || button === "enroll" || button === "retry");
    const label = lookUp(strings, `button.${blocked ? "wait" : waiting ? "wait_or_back" : button}`)!;
    setText(this.#button, withTime(label, seconds));
    // A screen reader speaks each new name of the focused button, so the name counts down in long steps.
    const spoken = waiting ? withTime(label, SPOKEN_STEP_SECONDS * Math.ceil(seconds / SPOKEN_STEP_SECONDS)) : null;
    if (this.#button.ariaLabel !== spoken) this.#button.ariaLabel = spoken;
    this.#button.classList.toggle("primary", starts);
    // Not `disabled`, which would drop the focus.
    this.#button.ariaDisabled = String(blocked);
    this.#button.setAttribute("aria-describedby", this.#consent.hidden ? "" : "consent");
    this.#button.onclick = () => {
      if (starts) this.#actions.start();
      else if (!blocked) this.#actions.reset();
    };
    if (waiting) this.#countdown = setTimeout(() => this.#renderButton(status, strings), 1000);
  }

  #renderOtherWay({ state }: Status, strings: Strings, enrolling: boolean): void {
    const offered = offersOtherWay(state);
    if (!offered && this.#root.activeElement === this.#otherWay) this.#button.focus();
    this.#otherWay.hidden = !offered;
    setText(this.#otherWay, lookUp(strings, enrolling ? "button.skip" : "button.other_way")!);
  }

  #renderUsers(users: Status["users"]): void {
    if (users === this.#shownUsers) return;
    this.#shownUsers = users;
    const hadFocus = this.#root.activeElement !== null;
    const buttons = (users ?? []).map((user) => {
      const button = html("button", { part: "user", type: "button", dir: "auto" }, user);
      button.onclick = () => this.#actions.start(user);
      return button;
    });
    this.#users.replaceChildren(...buttons);
    this.#users.hidden = buttons.length === 0;
    if (hadFocus) (buttons[0] ?? this.#button).focus();
  }
}

function withTime(label: string, seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const [first, ...rest] = hours ? [hours, minutes, seconds % 60] : [minutes, seconds % 60];
  return label.replace("{time}", [first, ...rest.map((part) => String(part).padStart(2, "0"))].join(":"));
}
