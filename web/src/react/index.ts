"use client";

import type { HTMLAttributes, ReactElement, Ref } from "react";
import "../element/index.js";
import type {
  FaceDevicesDetails,
  FaceDevices as FaceDevicesElement,
  FaceLoginDetails,
  FaceLogin as FaceLoginElement,
} from "../element/index.js";
import { useElement } from "./use-element.js";

export type { FaceDevicesElement, FaceLoginElement };

/** An element's own props, a handler for each of its events, and whatever else HTML allows. */
type PropsOf<E, Own extends keyof E, Details, Events extends Record<string, keyof Details>> = {
  [Name in Own]?: E[Name] | undefined;
} & {
  [Name in keyof Events]?: ((detail: Details[Events[Name]]) => void) | undefined;
} & Omit<HTMLAttributes<E>, Own | keyof Events> & { ref?: Ref<E> | undefined };

const LOGIN_PROPERTIES = ["getGrant", "getNonce", "onToken", "nameOf", "embedder", "liveness", "strings"] as const;
const LOGIN_EVENTS = {
  onEnrolled: "enrolled",
  onSignedIn: "signed-in",
  onConfirmed: "confirmed",
  onOtherWay: "other-way",
  onStatus: "status",
  onError: "error",
} as const;

export type FaceLoginProps = PropsOf<
  FaceLoginElement,
  "assets" | "mode" | "user" | "label" | "action" | "keys" | "remember" | (typeof LOGIN_PROPERTIES)[number],
  FaceLoginDetails,
  typeof LOGIN_EVENTS
> & {
  /** The faceveil server's URL. */
  server: string;
  /** Seconds that the camera may look. The default is 30. */
  timeout?: number | string | undefined;
};

/** `<face-login>`: enrols, signs in or confirms. Its children are the consent text. */
export function FaceLogin(props: FaceLoginProps): ReactElement {
  return useElement<FaceLoginElement>("face-login", LOGIN_PROPERTIES, LOGIN_EVENTS, props);
}

const DEVICES_PROPERTIES = ["getDevices", "removeDevice", "strings"] as const;
const DEVICES_EVENTS = { onRemoved: "removed", onError: "error" } as const;

export type FaceDevicesProps = PropsOf<
  FaceDevicesElement,
  "user" | (typeof DEVICES_PROPERTIES)[number],
  FaceDevicesDetails,
  typeof DEVICES_EVENTS
> & {
  /** The faceveil server's URL, as `FaceLogin` has it. */
  server: string;
};

/** `<face-devices>`: lists the user's devices, and removes them. */
export function FaceDevices(props: FaceDevicesProps): ReactElement {
  return useElement<FaceDevicesElement>("face-devices", DEVICES_PROPERTIES, DEVICES_EVENTS, props);
}
