// React and Vue set a property only if `name in element`, and otherwise write an attribute or drop the value.

/** Gives each attribute a property of its name. */
export function reflectAttributes(prototype: object, names: readonly string[]): void {
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      get(this: Element) {
        return this.getAttribute(name) ?? undefined;
      },
      set(this: Element, value: string | null | undefined) {
        if (value === undefined || value === null) this.removeAttribute(name);
        else this.setAttribute(name, value);
      },
    });
  }
}

/** The same for attributes that are on while they are there. Templates that spell a false value mean it. */
export function reflectFlags(prototype: object, names: readonly string[]): void {
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      get(this: Element) {
        return (this.getAttribute(name) ?? "false") !== "false";
      },
      set(this: Element, value: unknown) {
        if (value && value !== "false") this.setAttribute(name, "");
        else this.removeAttribute(name);
      },
    });
  }
}

/** For plain properties. Unlike class fields, these keep a value that was set before the element was defined. */
export function declareProperties(prototype: object, names: readonly string[]): void {
  for (const name of names) Object.defineProperty(prototype, name, { writable: true });
}

/** A value that was set before the element was defined hides the setter. Call this on connecting. */
export function upgradeProperties(element: HTMLElement, names: readonly string[]): void {
  for (const name of names) {
    const early = Object.getOwnPropertyDescriptor(element, name);
    if (early && Reflect.deleteProperty(element, name)) Reflect.set(element, name, early.value);
  }
}

/** The type of `addEventListener` and `removeEventListener` on an element with these events. */
export type ListenerMethod<Events, Options> = (<Type extends keyof Events>(
  type: Type,
  listener: (event: Events[Type]) => void,
  options?: boolean | Options,
) => void) &
  ((type: string, listener: EventListenerOrEventListenerObject, options?: boolean | Options) => void);
