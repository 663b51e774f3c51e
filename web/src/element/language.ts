/** Those besides English. */
export type Language = "ar" | "de" | "es" | "fr" | "hi" | "id" | "ja" | "pt" | "ru" | "tr" | "zh";

/** Each is an `import()`, so that a page downloads only its own language. */
export type Translations<Key extends string> = Record<Language, () => Promise<{ default: Record<Key, string> }>>;

const RIGHT_TO_LEFT = new Set(["ar"]);

/** An element's texts: the application's own, then those of the page's language, then the English ones. */
export class Texts<Key extends string> {
  /** The application's replacements. */
  own: Partial<Record<Key, string>> = {};
  readonly #host: Element;
  readonly #english: Record<Key, string>;
  readonly #translations: Translations<Key>;
  readonly #onChange: () => void;
  #table: Record<Key, string>;
  /** Unset if the table is not in the page's language. */
  #locale: Intl.Locale | undefined;
  #observer: MutationObserver | undefined;
  #wanted: string | undefined;

  constructor(host: Element, english: Record<Key, string>, translations: Translations<Key>, onChange: () => void) {
    this.#host = host;
    this.#english = this.#table = english;
    this.#translations = translations;
    this.#onChange = onChange;
  }

  /** The tag to give to `Intl`. It keeps the page's region. */
  get locale(): string {
    return this.#locale?.toString() ?? "en";
  }

  /** Follows the `lang` that applies to the host, until `disconnect`. */
  connect(): void {
    this.#observer ??= new MutationObserver(() => void this.#follow());
    for (const element of lineage(this.#host)) {
      this.#observer.observe(element, { attributeFilter: ["lang"] });
    }
    void this.#follow();
  }

  disconnect(): void {
    this.#observer?.disconnect();
    this.#wanted = undefined;
  }

  /** The text with each `{name}` filled in. */
  get(key: Key, values: Record<string, string> = {}): string {
    return this.find(key)!.replace(/\{(\w+)\}/g, (whole, name: string) => entry(values, name) ?? whole);
  }

  /** For a key that may have no text. */
  find(key: string): string | undefined {
    return entry(this.own, key) ?? entry(this.#table, key);
  }

  /** Tells browsers and screen readers the language and direction of the texts in `container`. */
  mark(container: HTMLElement): void {
    // The application's own texts may be in a language that is not built in, and then the page knows best.
    if (!this.#locale && Object.keys(this.own).length > 0) {
      for (const name of ["lang", "dir"]) container.removeAttribute(name);
    } else {
      container.lang = this.locale;
      container.dir = RIGHT_TO_LEFT.has(this.#locale?.language ?? "en") ? "rtl" : "ltr";
    }
  }

  async #follow(): Promise<void> {
    const tag = [...lineage(this.#host)].find((element) => element.hasAttribute("lang"))?.getAttribute("lang") ?? "";
    if (tag === this.#wanted) return;
    this.#wanted = tag;
    const locale = parseLocale(tag);
    const loading = loadTable(this.#translations, locale);
    const table = loading && (await loading);
    if (tag !== this.#wanted) return;
    this.#table = table ?? this.#english;
    this.#locale = table || locale?.language === "en" ? locale : undefined;
    this.#onChange();
  }
}

/** Gives nothing at once for a language with no translation, and nothing later if its download fails. */
export function loadTable<Key extends string>(
  translations: Translations<Key>,
  locale: Intl.Locale | undefined,
): Promise<Record<Key, string> | undefined> | undefined {
  return entry(translations, locale?.language ?? "")?.().then(
    (loaded) => loaded.default,
    () => undefined,
  );
}

function entry<Value>(table: Partial<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/** The element and its ancestors, out through shadow roots. */
function* lineage(start: Element): Generator<Element> {
  for (let node: Node | null = start; node; node = node instanceof ShadowRoot ? node.host : node.parentNode) {
    if (node instanceof Element) yield node;
  }
}

export function parseLocale(tag: string): Intl.Locale | undefined {
  try {
    // Many servers write the POSIX form, pt_BR.
    return new Intl.Locale(tag.trim().replaceAll("_", "-"));
  } catch {
    return undefined;
  }
}
