// The application's two callbacks, and the check of the list that one gives.
import type { CredentialInfo } from "../../server/admin.js";
import { badCallback, callApplication } from "../callback.js";

export type GetDevices = (context: {
  signal: AbortSignal;
}) => Promise<readonly CredentialInfo[]> | readonly CredentialInfo[];
export type RemoveDevice = (id: string, context: { signal: AbortSignal }) => unknown;

export async function listDevices(get: GetDevices | undefined, outer: AbortSignal): Promise<CredentialInfo[]> {
  // A page that is still hydrating sets the callback later, which starts the call again.
  const call = (signal: AbortSignal) => (get ? get({ signal }) : new Promise<never>(() => {}));
  const list: unknown = await callApplication("getDevices", call, outer).catch((error: unknown) => {
    if (get) throw error;
  });
  if (Array.isArray(list) && list.every(isDevice)) return [...list];
  throw badCallback("getDevices", "the array of admin.credentials");
}

function isDevice(device: Partial<CredentialInfo> | null): device is CredentialInfo {
  return typeof device?.id === "string" && Number.isFinite(device.createdAt);
}
