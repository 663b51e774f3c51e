import { afterEach, expect, test, vi } from "vitest";
import { signalGone } from "./webauthn.js";

afterEach(() => void vi.unstubAllGlobals());

test("a handle from a server cannot remove a passkey that is not faceveil's", () => {
  const signalAllAcceptedCredentials = vi.fn(async () => {});
  vi.stubGlobal("location", { hostname: "app.example" });
  vi.stubGlobal("PublicKeyCredential", { signalAllAcceptedCredentials });
  for (const handle of ["YWxpY2U", "", "fvp1AAAA"]) signalGone({ handle });
  expect(signalAllAcceptedCredentials.mock.calls).toEqual([
    [{ rpId: "app.example", userId: "fvp1AAAA", allAcceptedCredentialIds: [] }],
  ]);
});
