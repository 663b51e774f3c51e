// Nodes are built one by one, never parsed from a string: text stays text, and Trusted Types have nothing to refuse.
type Attributes = Record<string, string>;

/** A server that renders the page has no DOM to extend. */
export const BaseElement = globalThis.HTMLElement ?? Object;

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
  ...children: (Node | string)[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes, ...children: Node[]) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill<E extends Element>(element: E, attributes: Attributes, children: (Node | string)[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A constructed sheet, which a CSP without 'unsafe-inline' allows. */
export function adopt(root: ShadowRoot, css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
}

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 24;

/** A press changes what the buttons do, so the rest of a double click or of a held key would do something else. */
export function ignoreRepeats(...elements: HTMLElement[]): void {
  let last: MouseEvent | undefined;
  const filter = (click: MouseEvent) => {
    if (click.detail === 0) return; // from the keyboard
    // Not every touch screen counts two taps as a double click.
    const near = last && Math.hypot(click.clientX - last.clientX, click.clientY - last.clientY) < DOUBLE_TAP_PIXELS;
    const soon = last && click.timeStamp - last.timeStamp < DOUBLE_TAP_MS;
    if (click.detail > 1 || (near && soon)) click.stopImmediatePropagation();
    last = click;
  };
  for (const element of elements) {
    element.addEventListener("click", filter, true);
    element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  }
}

/** Leaves equal text alone, because a screen reader speaks a live region again whenever it is written. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
