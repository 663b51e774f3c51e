import { createElement, type ReactElement, type Ref, useImperativeHandle, useLayoutEffect, useRef } from "react";

type Props = Record<string, unknown>;

/**
 * Renders a custom element. React is left the attributes alone: it sets no property when it hydrates, takes `onToken`
 * for a listener, and would hand a listener the event and not its detail.
 */
export function useElement<E extends HTMLElement>(
  tag: string,
  properties: readonly (keyof E & string)[],
  events: Record<string, string>,
  { ref, ...rest }: { ref?: Ref<E> },
): ReactElement {
  const props: Props = rest;
  const element = useRef<E>(null);
  const committed = useRef<Props>({});

  useLayoutEffect(() => {
    const before = committed.current;
    committed.current = props;
    // Only what changed, which keeps what the application set through the ref.
    for (const name of properties) if (props[name] !== before[name]) Reflect.set(element.current!, name, props[name]);
  });

  // Never removed, since a ceremony ends with an event even if its `onToken` has unmounted the component.
  const listening = useRef(false);
  useLayoutEffect(() => {
    if (listening.current) return;
    listening.current = true;
    for (const [name, type] of Object.entries(events)) {
      element.current!.addEventListener(type, (event) =>
        (committed.current[name] as ((detail: unknown) => void) | undefined)?.((event as CustomEvent).detail),
      );
    }
  }, [events]);

  // Last, so that a ref's callback gets an element that is ready to start.
  useImperativeHandle(ref, () => element.current!, []);

  const taken: string[] = [...properties, ...Object.keys(events)];
  const attributes = Object.entries(props).filter(([name]) => !taken.includes(name));
  return createElement(tag, { ...Object.fromEntries(attributes), ref: element });
}
