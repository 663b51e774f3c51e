import { captureSamples, embeddingsOf, usesChallenge } from "../camera/capture.js";
import { isMove } from "../camera/challenge/moves.js";
import { Tries } from "../camera/challenge/tries.js";
import type { Sample } from "../camera/liveness.js";
import { type Embedder, type Liveness, openWebcam } from "../camera/index.js";
import { wipe } from "../client/embedding.js";
import { hasCode } from "../client/errors.js";
import { type Client, type Credential, FaceveilError, type SampleSource, type SignInResult } from "../client/index.js";
import { embedAgain, type Models, prepare } from "./models.js";
import type { Status } from "./states.js";

const ENROLL_SAMPLES = 5;
const SIGN_IN_SAMPLES = 3;
/** Without a pause between hints, a borderline picture would make text and screen reader stutter. */
const STEADY_MS = 400;

/** What one enrolment or sign-in works with. */
export interface Ceremony {
  client: Client;
  models: Models;
  liveness: Liveness | false | undefined;
  video: HTMLVideoElement;
  timeoutMs: number | undefined;
  signal: AbortSignal;
  show(status: Status): void;
}

export async function enroll(
  ceremony: Ceremony,
  getGrant: () => Promise<string> | string,
  label?: string,
): Promise<Credential> {
  const { client, models, signal } = ceremony;
  // Fails now, before anyone poses, if this browser cannot keep a key.
  await client.checkStorage();
  const tries = await triesOf(ceremony);
  const grant = await ask(ceremony, "getGrant", getGrant);
  const embedder = await models.forEnrolment(client, signal);
  const embeddings = embeddingsOf(await look(ceremony, tries, embedder, ENROLL_SAMPLES));
  return client.enroll({ grant, label, model: embedder.model, embeddings, signal }).finally(() => wipe(embeddings));
}

export async function signIn(
  ceremony: Ceremony,
  getNonce: (context: { user: string }) => Promise<string> | string,
  wanted: string | undefined,
): Promise<SignInResult & { nonce: string }> {
  const { client, models, signal, show } = ceremony;
  const { id, user, model } = await client.settle({ user: wanted, signal });
  const tries = await triesOf(ceremony, id);
  const embedder = models.forCredential(model);
  const nonce = await ask(ceremony, "getNonce", () => getNonce({ user }));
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
  try {
    return await signedIn(await client.signIn({ user, nonce, model, embeddings: made, renew: inSuccessor, signal }));
  } catch (error) {
    // Another tab, or a request that came late, renewed the credential while the person posed.
    const renewed = hasCode(error, "model_mismatch") && (await client.credential({ user })).model;
    const embeddings = renewed && (await inSuccessor(renewed, signal));
    if (!embeddings) throw error;
    return await signedIn(await client.signIn({ user, nonce, model: renewed, embeddings, signal }));
  } finally {
    wipe(made);
  }
}

/** During a wait, the camera stays off. */
async function triesOf({ liveness }: Ceremony, credential?: string): Promise<Tries> {
  const tries = new Tries(credential);
  if (usesChallenge(liveness)) await tries.requireNoWait();
  return tries;
}

/** Calls the application before the camera opens, so that its round trip adds nothing after the last move. */
async function ask({ signal }: Ceremony, name: string, get: () => Promise<string> | string): Promise<string> {
  signal.throwIfAborted();
  let value;
  try {
    value = await get();
  } catch (cause) {
    if (cause instanceof FaceveilError) throw cause;
    throw new FaceveilError(navigator.onLine ? "callback_failed" : "offline", `${name} failed: ${String(cause)}`, {
      cause,
    });
  }
  if (typeof value !== "string" || value === "") {
    throw new FaceveilError(
      "invalid_argument",
      `set the element's ${name} to a function that gets a string from your backend`,
    );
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
  try {
    const [frames] = await Promise.all([
      openWebcam(video, signal).then((source) => {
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
    const samples = await captureSamples(
      { frames, embedder, samples: count, liveness, timeoutMs, signal, onStatus: steadily(show) },
      tries,
    );
    show({ state: "sending" });
    return samples;
  } finally {
    finished.abort();
  }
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
