import { FaceveilError } from "../src/client/index.js";

export function explain(error: unknown): string {
  if (!(error instanceof FaceveilError)) return (error as Error).message;
  const wait = error.retryAfter ? ` Wait ${error.retryAfter} seconds before the next try.` : "";
  switch (error.code) {
    case "no_match":
      return `Refused: that is not the enrolled face. ${error.attemptsLeft} more in a row will disable this device.${wait}`;
    case "wait":
      return `Too many failures.${wait}`;
    case "not_enrolled":
      return "This browser is not enrolled for that account. Enrol first.";
    case "revoked":
      return "Refused: this device was revoked. Enrol again to get a new key.";
    case "disabled":
      return "This device is disabled after too many failures. Enrol again.";
    case "offline":
    case "timeout":
    case "unavailable":
      return "The demo's server did not answer. Check that it is still running, then try again.";
    case "model_mismatch":
      return "This browser was enrolled with another model, such as the camera's. Choose that model, or enrol again to use this one.";
    case "camera_denied":
    case "camera_missing":
      return "To try the demo without a camera, choose Generated above.";
    case "unknown_credential":
      return "The server no longer knows this device. Enrol again.";
    case "passkey_cancelled":
      return "No passkey was used. Try again, and enrol first if you have none.";
    case "passkey_no_prf":
      return "That passkey cannot hold a key: it lacks WebAuthn's PRF. Try another password manager or security key.";
    case "passkey_unsupported":
      return "This browser cannot keep the key in a passkey here. Choose This browser above.";
    case "wrong_passkey":
      return "That passkey is not the one for this account in this demo. Choose another, or enrol.";
    default:
      return `${error.message} (${error.code})`;
  }
}
