import type { CredentialInfo } from "../../server/admin.js";

/** What came of the last removal. */
export interface Outcome {
  kind: "removed" | "refused" | "unknown" | "still_listed";
  device: CredentialInfo;
  /** This browser had the device's keys. */
  current: boolean;
  /** With `refused`: the application's words for the user. */
  reason?: string;
}

/** All that the element shows of one account. */
export interface State {
  /** Unset until the first list arrives. */
  devices?: CredentialInfo[];
  /** The ids of the credentials whose keys are in this browser. */
  held: ReadonlySet<string>;
  loading: boolean;
  /** The last attempt to get the list failed. */
  failure?: { reason: string | undefined };
  /** The device that the user is asked about, or that is being removed. */
  chosen?: CredentialInfo;
  removing: boolean;
  /** It is not shown while `removing` lasts. */
  outcome?: Outcome;
}

export const initialState = (): State => ({ held: new Set(), loading: true, removing: false });

/** A renewal changes a device's credential, and so its `id`. */
export const keyOf = (device: CredentialInfo): string => device.device || device.id;

export function findIn(devices: CredentialInfo[] | undefined, wanted: CredentialInfo): CredentialInfo | undefined {
  return devices?.find((device) => keyOf(device) === keyOf(wanted));
}

/** The list has the last word on a removal. */
export function outcomeAfter({ outcome, devices: before }: State, devices: CredentialInfo[]): Outcome | undefined {
  if (!outcome || outcome.kind === "refused") return outcome;
  const kind = findIn(devices, outcome.device) ? "still_listed" : "removed";
  if (kind !== outcome.kind) return { ...outcome, kind };
  // A device that is set up again has the same name, and would seem to be the one that was removed.
  return kind === "still_listed" || devices.every((each) => findIn(before, each)) ? outcome : undefined;
}
