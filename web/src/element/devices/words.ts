import type { CredentialInfo } from "../../server/admin.js";
import { html } from "../dom.js";
import type { Texts } from "../language.js";
import type { DeviceStringKey } from "./strings.js";

export type DeviceTexts = Texts<DeviceStringKey>;

export function nameOf(texts: DeviceTexts, device: CredentialInfo): string {
  return String(device.label ?? "").trim() || texts.get("unnamed");
}

/** The label is isolated, so that its direction cannot reorder the sentence around it. */
export function setNamedText(element: Element, texts: DeviceTexts, key: DeviceStringKey, device: CredentialInfo): void {
  const name = nameOf(texts, device);
  if (element.textContent === texts.get(key, { name })) return;
  const [first = "", ...rest] = texts.get(key).split("{name}");
  element.replaceChildren(first, ...rest.flatMap((text) => [html("bdi", {}, name), text]));
}
