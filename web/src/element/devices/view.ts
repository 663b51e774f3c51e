import { dateFormatter } from "../../client/date.js";
import { adopt, html, ignoreRepeats, setText } from "../dom.js";
import { Row, type RowActions } from "./row.js";
import { keyOf, type State } from "./state.js";
import { STYLES } from "./styles.js";
import { type DeviceTexts, setNamedText } from "./words.js";

export interface Actions extends RowActions {
  refresh(): void;
}

/** The element's shadow tree. It draws a state, and moves the focus when what had it goes. */
export class View {
  readonly #title = html("p", { class: "title", part: "title", id: "title" });
  readonly #outcome = new Message("outcome");
  readonly #listStatus = new Message("message");
  readonly #refresh = html("button", { class: "refresh", part: "refresh", type: "button" });
  // The role is for Safari, which takes it from a list without bullets.
  readonly #list = html("ul", { part: "list", role: "list" });
  readonly #card = html(
    "div",
    { class: "card", part: "card", role: "group", tabindex: "-1", "aria-labelledby": "title" },
    this.#title,
    this.#outcome.box,
    this.#listStatus.box,
    this.#refresh,
    this.#list,
  );
  readonly #root: ShadowRoot;
  readonly #texts: DeviceTexts;
  readonly #actions: Actions;
  #rows = new Map<string, Row>();
  #asked: Row | undefined;
  #shownOutcome: State["outcome"];

  constructor(root: ShadowRoot, texts: DeviceTexts, actions: Actions) {
    this.#root = root;
    this.#texts = texts;
    this.#actions = actions;
    adopt(root, STYLES);
    root.append(this.#card);
    this.#refresh.onclick = () => actions.refresh();
    ignoreRepeats(this.#card);
  }

  render(state: State, removable: boolean): void {
    const texts = this.#texts;
    const focused = this.#root.activeElement;
    const [askedBefore, outcomeBefore] = [this.#asked, this.#shownOutcome];
    texts.mark(this.#card);
    setText(this.#title, texts.get("title"));
    this.#renderOutcome(state, texts);
    this.#renderListStatus(state, texts);
    this.#renderRows(state, texts, removable);

    // The harmless choice gets the focus, so that a second Enter removes nothing.
    if (this.#asked && this.#asked !== askedBefore) {
      this.#asked.keep.focus();
    } else if (focused && state.outcome && state.outcome !== outcomeBefore && askedBefore) {
      this.#outcome.box.focus();
    } else if (focused && (!focused.isConnected || focused.closest("[hidden]"))) {
      (askedBefore?.item.isConnected ? askedBefore.remove : this.#card).focus();
    }
  }

  #renderOutcome({ outcome }: State, texts: DeviceTexts): void {
    this.#shownOutcome = outcome;
    if (!outcome) return this.#outcome.show("", "");
    const { kind, device, reason } = outcome;
    const help = {
      removed: "",
      refused: reason ?? "",
      unknown: texts.get("unknown.help"),
      still_listed: texts.get("still_listed.help"),
    }[kind];
    setNamedText(this.#outcome.headline, texts, kind, device);
    this.#outcome.explain(help, kind === "removed" ? "success" : "problem");
  }

  #renderListStatus({ devices, loading, failure, outcome }: State, texts: DeviceTexts): void {
    const message = this.#listStatus;
    if (loading && (failure || !devices)) message.show(texts.get("loading"), "", "busy");
    else if (failure)
      message.show(
        texts.get(devices?.length ? "list_stale" : "list_failed"),
        failure.reason ?? texts.get("no_answer"),
        "problem",
      );
    else if (devices?.length === 0) message.show(texts.get("empty"), texts.get("empty.help"));
    else message.show("", "");

    setText(this.#refresh, texts.get("button.refresh"));
    this.#refresh.hidden = !failure && outcome?.kind !== "unknown" && outcome?.kind !== "still_listed";
    this.#refresh.ariaDisabled = String(loading);
  }

  #renderRows({ devices = [], held, chosen, removing }: State, texts: DeviceTexts, removable: boolean): void {
    const rows = new Map<string, Row>();
    const formatDate = dateFormatter(texts.locale);
    this.#asked = undefined;
    for (const device of devices) {
      const row = this.#rows.get(keyOf(device)) ?? new Row(this.#actions);
      const asked = chosen !== undefined && keyOf(chosen) === keyOf(device);
      row.render(device, { here: held.has(device.id), removable, asked, busy: removing, formatDate }, texts);
      rows.set(keyOf(device), row);
      if (asked) this.#asked = row;
    }
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.item.remove();
    this.#rows = rows;
    // A row that is moved loses the focus, so those in place stay.
    [...rows.values()].forEach(({ item }, i) => {
      if (this.#list.children[i] !== item) this.#list.insertBefore(item, this.#list.children[i] ?? null);
    });
    this.#list.hidden = rows.size === 0;
  }
}

/** A live region, which stays in the tree while it is empty so that screen readers speak what comes. */
class Message {
  readonly headline = html("p", { class: "headline" });
  readonly #help = html("p", { class: "help", dir: "auto" });
  readonly box: HTMLElement;

  constructor(part: string) {
    this.box = html("div", { class: "message", part, role: "status", tabindex: "-1" }, this.headline, this.#help);
  }

  show(headline: string, help: string, tone = "idle"): void {
    setText(this.headline, headline);
    this.explain(help, headline ? tone : "none");
  }

  explain(help: string, tone: string): void {
    setText(this.#help, help);
    this.box.dataset.tone = tone;
  }
}
