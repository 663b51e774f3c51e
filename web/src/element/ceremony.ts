import { CAPTURE_MS, captureSamples, embeddingsOf, usesChallenge } from "../camera/capture.js";
import { isMove } from "../camera/challenge/moves.js";
import { Tries } from "../camera/challenge/tries.js";
import type { Sample } from "../camera/liveness.js";
import { type Embedder, type Liveness, openWebcam } from "../camera/index.js";
import type { FrameSource } from "../camera/webcam.js";
import { within } from "../client/abort.js";
import { wipe } from "../client/embedding.js";
import { hasCode } from "../client/errors.js";
import { PROMPT_MS } from "../client/passkey/webauthn.js";
import { type Client, type Credential, FaceveilError, type SampleSource, type SignInResult } from "../client/index.js";
import { badCallback, callApplication, reasonOf } from "./callback.js";
import type { NonceContext } from "./hook.js";
import { untilVisible } from "./leave.js";
import { embedAgain, type Models, prepare } from "./models.js";
import type { Status } from "./states.js";
import type { Visit } from "./visit.js";

const ENROLL_SAMPLES = 5;
const SIGN_IN_SAMPLES = 3;
/** Without a pause between hints, a borderline picture would make text and screen reader stutter. */
const STEADY_MS = 400;
/** Each request has a shorter limit of its own. This one also covers storage, and a lock that another tab holds. */
const STEP_MS = 90_000;
/** For the browser's question about the camera. */
const PERMISSION_MS = 120_000;
/** A capture minds its own time between frames. This much more ends one whose model never answers. */
const CAPTURE_SLACK_MS = 30_000;

/** What one enrolment or sign-in works with. */
export interface Ceremony {
  client: Client;
  /** The client's keys are in a passkey. */
  passkey: boolean;
  visit: Visit;
  models: Models;
  liveness: Liveness | false | undefined;
  video: HTMLVideoElement;
  timeoutMs: number | undefined;
  signal: AbortSignal;
  show(status: Status): void;
}

export async function enroll(
  ceremony: Ceremony,
  getGrant: ((context: { signal: AbortSignal }) => Promise<string> | string) | undefined,
  label: string,
): Promise<Credential> {
  const { client, visit, models, signal } = ceremony;
  const [tries, embedder] = await within(STEP_MS, signal, async (signal) => {
    // Fails now, before anyone poses, if this browser cannot keep a key or the server is down.
    await client.checkStorage();
    return [await triesOf(ceremony), visit.ready?.embedder ?? (await models.forEnrolment(client, signal))] as const;
  });
  const grant = visit.ready?.grant ?? (await ask(ceremony, "getGrant", (signal) => getGrant?.({ signal })));
  if (ceremony.passkey) await createPasskey(ceremony, grant, embedder);
  const embeddings = embeddingsOf(await look(ceremony, tries, embedder, ENROLL_SAMPLES));
  return within(STEP_MS, signal, (signal) =>
    client.enroll({ grant, label, model: embedder.model, embeddings, signal }),
  ).finally(() => wipe(embeddings));
}

async function createPasskey(ceremony: Ceremony, grant: string, embedder: Embedder): Promise<void> {
  const { client, visit } = ceremony;
  const { model } = embedder;
  visit.ready = undefined;
  await withPrompts(ceremony, (signal) => client.createPasskey({ grant, model, signal })).catch((error: unknown) => {
    if (hasCode(error, "passkey_needs_click")) visit.ready = { grant, embedder };
    throw error;
  });
}

/** A step that may wait for two passkey prompts. If they hid the page, the camera waits until it is back. */
function withPrompts<T>({ passkey, signal }: Ceremony, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  if (!passkey) return within(STEP_MS, signal, work);
  return within(STEP_MS + 2 * PROMPT_MS, signal, async (signal) => {
    const result = await work(signal);
    await untilVisible(signal);
    return result;
  });
}

/** The users who have a key in this browser. */
export async function usersOf({ client, signal }: Ceremony): Promise<string[]> {
  return (await within(STEP_MS, signal, () => client.credentials())).map(({ user }) => user);
}

export async function signIn(
  ceremony: Ceremony,
  getNonce: ((context: Omit<NonceContext, "action">) => Promise<string> | string) | undefined,
  wanted: string | undefined,
): Promise<SignInResult & { nonce: string }> {
  const { client, models, signal, show } = ceremony;
  const { user, model, tries } = await withPrompts(ceremony, async (signal) => {
    const credential = await client.check({ user: wanted, signal });
    return { ...credential, tries: await triesOf(ceremony, credential.id) };
  });
  const embedder = models.forCredential(model);
  const nonce = await ask(ceremony, "getNonce", (signal) => getNonce?.({ user, signal }));
  const successor = embedder === models.preferred ? undefined : models.preferred;
  const samples = await look(ceremony, tries, embedder, successor ? ENROLL_SAMPLES : SIGN_IN_SAMPLES, successor);

  const made = embeddingsOf(samples);
  const inSuccessor: SampleSource = async (offered, waiting) => {
    if (offered !== successor?.model) return undefined;
    const showRenewing = (progress?: number) => waiting.aborted || show({ state: "renewing", progress });
    showRenewing();
    await prepare(successor, showRenewing);
    waiting.throwIfAborted();
    const embeddings = await embedAgain(successor, samples);
    made.push(...(embeddings ?? []));
    return embeddings;
  };
  const signedIn = async (result: SignInResult) => {
    // The token must not be lost to a full disk.
    await tries.clear().catch(() => {});
    return { ...result, nonce };
  };
  const send = async (signal: AbortSignal) => {
    try {
      return await signedIn(await client.signIn({ user, nonce, model, embeddings: made, renew: inSuccessor, signal }));
    } catch (error) {
      // Another tab, or a request that came late, renewed the credential while the person posed.
      const renewed = hasCode(error, "model_mismatch") && (await client.credential({ user })).model;
      const embeddings = renewed && (await inSuccessor(renewed, signal));
      if (!embeddings) throw error;
      return await signedIn(await client.signIn({ user, nonce, model: renewed, embeddings, signal }));
    }
  };
  return within(STEP_MS, signal, send).finally(() => wipe(made));
}

/** During a wait, the camera stays off. */
async function triesOf({ liveness }: Ceremony, credential?: string): Promise<Tries> {
  const tries = new Tries(credential);
  if (usesChallenge(liveness)) await tries.requireNoWait();
  return tries;
}

/** Calls the application before the camera opens, so that its round trip adds nothing after the last move. */
async function ask({ signal }: Ceremony, name: string, get: (signal: AbortSignal) => unknown): Promise<string> {
  const value = await callApplication(name, get, signal).catch((error: FaceveilError) => {
    const { message, cause } = error;
    if (cause instanceof FaceveilError) throw cause;
    throw navigator.onLine || reasonOf(error) ? error : new FaceveilError("offline", message, { cause });
  });
  if (typeof value !== "string" || value === "") {
    throw badCallback(name, "a string");
  }
  return value;
}

/** `next` is a model that may be needed afterwards. It loads while the person poses, if the server takes it. */
async function look(
  ceremony: Ceremony,
  tries: Tries,
  embedder: Embedder,
  count: number,
  next?: Embedder,
): Promise<Sample[]> {
  const { client, liveness, video, timeoutMs, show } = ceremony;
  const finished = new AbortController();
  const signal = AbortSignal.any([ceremony.signal, finished.signal]);
  signal.throwIfAborted();
  let cameraOn = false;
  let progress = 0;
  const showLoading = () => cameraOn && !signal.aborted && show({ state: "loading", progress });
  show({ state: "starting" });
  try {
    const [frames] = await Promise.all([
      startCamera(video, signal).then((source) => {
        cameraOn = true;
        showLoading();
        return source;
      }),
      prepare(embedder, (fraction) => {
        progress = fraction;
        showLoading();
      }),
      client.preload({ signal }),
    ]);
    if (next) void loadAhead(ceremony, next);
    const samples = await within((timeoutMs ?? CAPTURE_MS) + CAPTURE_SLACK_MS, signal, () =>
      captureSamples(
        { frames, embedder, samples: count, liveness, timeoutMs, signal, onStatus: steadily(show) },
        tries,
      ),
    );
    show({ state: "sending" });
    return samples;
  } finally {
    finished.abort();
  }
}

function startCamera(video: HTMLVideoElement, signal: AbortSignal): Promise<FrameSource> {
  return within(PERMISSION_MS, signal, () => openWebcam(video, signal)).catch((error: unknown) => {
    if (!hasCode(error, "timeout")) throw error;
    throw new FaceveilError("camera_busy", "the request for the camera went unanswered", { hint: "unanswered" });
  });
}

async function loadAhead({ client, signal }: Ceremony, embedder: Embedder): Promise<void> {
  try {
    if ((await client.models({ signal })).includes(embedder.model)) await embedder.load(() => {});
  } catch {
    // The sign-in does not need it, and a renewal tries again.
  }
}

/** Keeps each hint on show for a moment. Progress and moves pass at once: a stale prompt would ask for a wrong move. */
function steadily(show: Ceremony["show"]): Ceremony["show"] {
  let shown = "";
  let since = -Infinity;
  return ({ state, progress }) => {
    const due = isMove(state) || isMove(shown) || performance.now() - since >= STEADY_MS;
    if (state !== shown && due) [shown, since] = [state, performance.now()];
    show({ state: shown, progress });
  };
}
