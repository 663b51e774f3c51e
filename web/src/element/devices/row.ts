import type { CredentialInfo } from "../../server/admin.js";
import { html, setText } from "../dom.js";
import { type DeviceTexts, nameOf, setNamedText } from "./words.js";

export interface RowActions {
  ask(device: CredentialInfo): void;
  keep(): void;
  remove(): void;
}

export interface RowState {
  here: boolean;
  removable: boolean;
  asked: boolean;
  /** Some device is being removed. */
  busy: boolean;
  formatDate(time: number): string;
}

let rows = 0;

/** One device. It outlives a refresh, so that the focus stays where it is. */
export class Row {
  readonly #id = `device-${++rows}`;
  readonly #name = html("bdi", { class: "name", part: "name" });
  readonly #here = html("span", { class: "badge here", part: "this-device" });
  readonly #passkey = html("span", { class: "badge passkey", part: "passkey" });
  readonly #status = html("span", { class: "badge", part: "status" });
  readonly #enrolled = html("span", {});
  readonly #used = html("span", {});
  readonly #question = html("p", { class: "headline", id: `${this.#id}-question` });
  readonly #effect = html("p", { class: "help", id: `${this.#id}-effect` });
  readonly #confirm = html("button", { class: "danger", part: "confirm", type: "button" });
  readonly keep = html("button", { part: "keep", type: "button", "aria-describedby": this.#effect.id });
  readonly remove = html("button", { part: "remove", type: "button", "aria-describedby": `${this.#id}-dates` });
  // It can take the focus, which Safari gives to no button that is clicked.
  readonly #confirmation = html(
    "div",
    {
      class: "confirmation",
      part: "confirmation",
      role: "group",
      tabindex: "-1",
      "aria-labelledby": this.#question.id,
    },
    html("div", { role: "status" }, this.#question),
    this.#effect,
    html("div", { class: "choices" }, this.keep, this.#confirm),
  );
  readonly item = html(
    "li",
    { part: "device" },
    html(
      "div",
      { class: "summary" },
      html("div", {}, this.#name, html("p", { class: "badges" }, this.#here, " ", this.#passkey, " ", this.#status)),
      this.remove,
      html("p", { class: "dates", part: "dates", id: `${this.#id}-dates` }, this.#enrolled, " ", this.#used),
    ),
    this.#confirmation,
  );
  readonly #actions: RowActions;

  constructor(actions: RowActions) {
    this.#actions = actions;
    this.keep.onclick = () => actions.keep();
    this.#confirm.onclick = () => actions.remove();
    this.item.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || this.#confirmation.hidden) return;
      // Or a dialog around the element would close too.
      event.preventDefault();
      actions.keep();
    });
  }

  render(device: CredentialInfo, { here, removable, asked, busy, formatDate }: RowState, texts: DeviceTexts): void {
    setText(this.#name, nameOf(texts, device));
    setText(this.#here, here ? texts.get("this_device") : "");
    const { passkey } = device;
    setText(this.#passkey, passkey ? texts.get(passkey.synced ? "synced_passkey" : "passkey") : "");
    setText(this.#status, texts.find(`status.${device.status}`) ?? "");
    this.#status.classList.toggle("problem", device.status !== "active");

    const { createdAt, lastUsedAt } = device;
    setText(this.#enrolled, texts.get("enrolled", { date: formatDate(createdAt) }));
    setText(this.#used, lastUsedAt ? texts.get("used", { date: formatDate(lastUsedAt) }) : texts.get("unused"));

    setText(this.remove, texts.get("button.remove"));
    this.remove.ariaLabel = texts.get("label.remove", { name: nameOf(texts, device) });
    this.remove.ariaExpanded = String(asked);
    this.remove.hidden = !removable;
    this.remove.onclick = () => (asked ? this.#actions.keep() : this.#actions.ask(device));
    // Not `disabled`, which would drop the focus.
    for (const button of [this.remove, this.keep, this.#confirm]) button.ariaDisabled = String(busy);

    this.#confirmation.hidden = !asked;
    if (!asked) return;
    setNamedText(this.#question, texts, busy ? "removing" : "confirm", device);
    setText(this.#effect, texts.get(passkey ? "confirm.passkey" : here ? "confirm.this_device" : "confirm.help"));
    setText(this.keep, texts.get("button.keep"));
    setText(this.#confirm, texts.get("button.remove"));
  }
}
