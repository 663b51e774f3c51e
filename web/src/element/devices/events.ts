import type { CredentialInfo } from "../../server/admin.js";
import { emit as emitAny, type ErrorDetail, type EventMap } from "../events.js";

/** The `detail` of each event. */
export interface FaceDevicesDetails {
  /** `current` says that it was this browser. */
  removed: { device: CredentialInfo; current: boolean };
  error: ErrorDetail;
}

export type FaceDevicesEventMap = EventMap<FaceDevicesDetails>;

export const emit = emitAny as <Type extends keyof FaceDevicesDetails>(
  target: EventTarget,
  type: Type,
  detail: FaceDevicesDetails[Type],
) => void;
