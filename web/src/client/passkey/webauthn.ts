// The platform's prompts and signals. Nothing that they return is sent to a server but the user handle.
import { abortError } from "../abort.js";
import { FaceveilError } from "../errors.js";
import { trialKey } from "./ed25519.js";

type Bytes = Uint8Array<ArrayBuffer>;

/** protocol.PasskeyInput. It is repeated here so that a prompt need not wait for the module. */
const PRF = { prf: { eval: { first: new TextEncoder().encode("faceveil/v1/passkey") } } };
/** What the text of each of faceveil's user handles starts with. */
const HANDLE_PREFIX = "fvp1";
/** The least that WebAuthn recommends. Finding a phone or a security key takes time. */
export const PROMPT_MS = 300_000;
/** EdDSA, ES256 and RS256. The passkey's own signatures are never checked, so any will do. */
const ALGORITHMS = [-8, -7, -257];
const SECRET_SIZE = 32;
const FLAGS_AT = 32;
const USER_VERIFIED = 1 << 2;
const BACKED_UP = 1 << 4;

export interface Answer {
  id: string;
  rawId: ArrayBuffer;
  handle: Bytes;
  synced: boolean;
  /** The PRF's output, if the authenticator gave one. */
  secret: Bytes | undefined;
}

/** Fails before any prompt, if the browser is known to be unable to answer it. */
export async function requirePasskeys(): Promise<void> {
  if (!globalThis.PublicKeyCredential || !navigator.credentials) throw unsupported("this browser has no WebAuthn");
  if (/^[\d.]+$|^\[/.test(location.hostname)) throw unsupported("passkeys need a domain name, such as localhost");
  const capabilities = await PublicKeyCredential.getClientCapabilities?.().catch(() => undefined);
  // A browser may leave any capability out.
  if (capabilities?.["extension:prf"] === false) throw unsupported("this browser has no WebAuthn PRF");
  await trialKey();
}

/** `lacksPrf` is true only if the authenticator says so. Some say nothing until they are asked. */
export async function create(
  handle: Bytes,
  name: string,
  signal: AbortSignal,
): Promise<Answer & { lacksPrf: boolean }> {
  if (inForeignFrame() && navigator.userActivation?.isActive === false) {
    throw new FaceveilError(
      "passkey_needs_click",
      "a frame in another origin can make a passkey only just after a click",
    );
  }
  const publicKey: PublicKeyCredentialCreationOptions = {
    ...common(),
    rp: { name: location.hostname },
    user: { id: handle, name, displayName: name },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: "public-key", alg })),
    authenticatorSelection: { residentKey: "required", requireResidentKey: true, userVerification: "required" },
  };
  const made = await prompt("create", () => navigator.credentials.create({ publicKey, signal }), signal);
  try {
    const data = (made.response as AuthenticatorAttestationResponse).getAuthenticatorData();
    return { ...answerOf(made, handle, data), lacksPrf: made.getClientExtensionResults().prf?.enabled === false };
  } catch (error) {
    signalGone(made);
    throw error;
  }
}

/** Without `only`, the person picks one of the site's passkeys. */
export async function get(signal: AbortSignal, only?: Answer): Promise<Answer> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    ...common(),
    userVerification: "required",
    allowCredentials: only ? [{ type: "public-key", id: only.rawId }] : [],
  };
  const picked = await prompt("get", () => navigator.credentials.get({ publicKey, signal }), signal);
  const { userHandle, authenticatorData } = picked.response as AuthenticatorAssertionResponse;
  return answerOf(picked, only?.handle ?? new Uint8Array(userHandle ?? new ArrayBuffer()), authenticatorData);
}

/** Asks the platform to delete or hide a passkey. It gives no answer, and many cannot. */
export function signalGone(passkey: { id: string } | { handle: string }): void {
  const rpId = location.hostname;
  const send = async () => {
    if ("id" in passkey) return PublicKeyCredential.signalUnknownCredential({ rpId, credentialId: passkey.id });
    // The handle came from a server, which must not be able to remove the site's other passkeys.
    if (!passkey.handle.startsWith(HANDLE_PREFIX)) return;
    const noneAccepted = { rpId, userId: passkey.handle, allAcceptedCredentialIds: [] };
    return PublicKeyCredential.signalAllAcceptedCredentials(noneAccepted);
  };
  send().catch(() => {});
}

function common() {
  return { challenge: crypto.getRandomValues(new Uint8Array(32)), timeout: PROMPT_MS, extensions: PRF };
}

async function prompt(
  kind: "create" | "get",
  ask: () => Promise<Credential | null>,
  signal: AbortSignal,
): Promise<PublicKeyCredential> {
  let cause: unknown;
  try {
    const answer = await ask();
    if (answer) return answer as PublicKeyCredential;
  } catch (error) {
    cause = error;
  }
  if (signal.aborted) throw abortError(signal);
  const obstacle = obstacleTo(`publickey-credentials-${kind}`, cause);
  if (obstacle) throw unsupported(obstacle, cause);
  // For the person's privacy, browsers do not tell these apart.
  throw new FaceveilError("passkey_cancelled", "the prompt was cancelled or timed out, or found no passkey", { cause });
}

/** Why a prompt never opened, where the browser tells. */
function obstacleTo(feature: string, cause: unknown): string | undefined {
  const { featurePolicy } = document as {
    featurePolicy?: { features(): string[]; allowsFeature(name: string): boolean };
  };
  if (featurePolicy?.features().includes(feature) && !featurePolicy.allowsFeature(feature)) {
    return `the page's Permissions-Policy, or its frame's allow attribute, lacks ${feature}`;
  }
  if (!(cause instanceof DOMException)) return undefined;
  if (cause.name === "OperationError") {
    return `${cause.message} If the page has a WebAuthn request of its own open, as for autofill, abort that first`;
  }
  const refused = ["SecurityError", "NotSupportedError", "ConstraintError"].includes(cause.name);
  return refused ? `the browser refuses passkeys here: ${cause.message}` : undefined;
}

function answerOf(credential: PublicKeyCredential, handle: Bytes, data: ArrayBuffer): Answer {
  const output = credential.getClientExtensionResults().prf?.results?.first;
  const flags = new Uint8Array(data)[FLAGS_AT] ?? 0;
  // WebAuthn leaves this check to a server, and none sees the answer.
  if (!(flags & USER_VERIFIED))
    throw new FaceveilError("passkey_cancelled", "the authenticator did not verify the user");
  const bytes = output && new Uint8Array(output as ArrayBuffer);
  const secret = bytes?.length === SECRET_SIZE ? bytes : undefined;
  return { id: credential.id, rawId: credential.rawId, handle, synced: (flags & BACKED_UP) !== 0, secret };
}

function inForeignFrame(): boolean {
  try {
    for (let frame: Window = window; frame !== frame.parent; frame = frame.parent) void frame.parent.origin;
    return false;
  } catch {
    return true;
  }
}

function unsupported(message: string, cause?: unknown): FaceveilError {
  return new FaceveilError("passkey_unsupported", message, { cause });
}
