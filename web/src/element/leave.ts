const VISIBILITY_INTERVAL_MS = 200;

/** Calls `leave` when the person presses Escape, hides the tab, or can no longer see the element, until `signal` aborts. */
export function onLeave(element: Element, signal: AbortSignal, leave: () => void): void {
  // On the document, since the focus is elsewhere when a page's own button began the ceremony.
  document.addEventListener("keydown", ({ key }) => key === "Escape" && leave(), { signal });
  document.addEventListener("visibilitychange", () => document.hidden && leave(), { signal });

  // Closing a dialog or a drawer hides the element with no event. A page may also start it first, and show it later.
  let shown = false;
  const check = () => {
    // A browser without the method must get as far as being told that it is too old.
    if (element.checkVisibility?.({ visibilityProperty: true })) shown = true;
    else if (shown) leave();
  };
  check();
  const timer = setInterval(check, VISIBILITY_INTERVAL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** It never settles if `signal` aborts first. */
export function untilVisible(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (document.hidden) document.addEventListener("visibilitychange", () => resolve(), { signal, once: true });
    else resolve();
  });
}
