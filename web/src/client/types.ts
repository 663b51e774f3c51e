/** A face model's output: an array, a typed array that is not raw bytes, or what JSON.stringify makes of one. */
export type Embedding = ArrayLike<number> | Readonly<Record<number, number>>;

export interface ClientOptions {
  /** The faceveil server's URL. It may be relative to the page, and may have a path. */
  server: string | URL;
  /** The folder that `faceveil-assets` filled. The default is `/faceveil/`. */
  assets?: string | URL;
  /** How long one request to the server may take. The default is 15,000. */
  timeoutMs?: number;
  /** Sends the requests to the server in place of the global `fetch`. */
  fetch?: typeof fetch;
  /**
   * Where the keys are. The default, `device`, is this browser's storage. With `passkey` they derive from a passkey
   * that the enrolment makes, and so are wherever that is. A client never uses the other kind.
   */
  keys?: "device" | "passkey";
  /** With `keys: "passkey"`: store the keys here once the face has passed, so that later sign-ins need no prompt. */
  remember?: boolean;
  /** A new passkey's whole name. The default is the user's id, marked as for face sign-in and dated. */
  nameOf?: (user: string) => string | undefined;
  /** Called as each passkey prompt opens, and with `undefined` once it has closed. */
  onPrompt?: (prompt: PasskeyPrompt | undefined) => void;
}

/** `again` follows `create` if the authenticator gives no PRF output as it makes a passkey. */
export type PasskeyPrompt = "create" | "again" | "get";

export interface Abortable {
  /** Ends the call with the code `aborted`, or `timeout` if it came from `AbortSignal.timeout`. */
  signal?: AbortSignal;
}

export interface PasskeyOptions extends Abortable {
  /** From your backend; it names the user. */
  grant: string;
  /** The model that makes the embeddings. It may be left out if the server knows only one that can be meant. */
  model?: string;
}

export interface EnrollOptions extends PasskeyOptions {
  /** Names this device in the user's list of credentials. */
  label?: string;
  /** One or more samples of one person. They are averaged on the device, which refuses a mix of people. */
  embeddings: readonly Embedding[];
}

export interface CredentialQuery {
  /** May be left out if only one user is enrolled in this browser. */
  user?: string;
  /** If given, a credential made with another model gets `model_mismatch`, and spends no attempt. */
  model?: string;
}

/**
 * Gives samples from another model, of the person who has just signed in, or nothing if it cannot.
 * The signal aborts when they are no longer wanted.
 */
export type SampleSource = (model: string, signal: AbortSignal) => Promise<readonly Embedding[] | undefined>;

export type SignInOptions = Abortable &
  CredentialQuery & {
    /** From your backend, which finds it again in the token. Without one, a token can be used twice. */
    nonce?: string;
    /**
     * When the server offers it, a sign-in renews its credential from the same samples. `false` turns that off.
     * A function also lets it move to another model, and has 25 s. A renewal never fails the sign-in.
     */
    renew?: false | SampleSource;
  } & ({ embedding: Embedding; embeddings?: never } | { embeddings: readonly Embedding[]; embedding?: never });

/** What this browser knows of an enrolment, without its keys. */
export interface Credential {
  id: string;
  user: string;
  label: string;
  model: string;
  /** Model, dimension and scheme, as the server gave them at enrolment or renewal. */
  profile: string;
  createdAt: Date;
}

export interface SignInResult {
  /** A short-lived JWT for your backend to verify. */
  token: string;
  /** The one that this browser holds now. After a renewal, the token names the one before it. */
  credential: Credential;
  /** The credential that signed in has been replaced. */
  renewed: boolean;
  /** The credential has used up most of its lifetime failures, and was not renewed: offer to enrol again. */
  reenroll: boolean;
}

export interface Client {
  /** Fetches and compiles the wasm module ahead of its first use, and checks that this browser can sign. */
  preload(options?: Abortable): Promise<void>;
  /**
   * Throws `storage_unavailable` or `unsupported_browser` unless this browser can make a key and keep it.
   * With `keys: "passkey"` it throws `passkey_unsupported`, and needs storage only for `remember`.
   * It does not touch the network, so call it before you open the camera for an enrolment.
   */
  checkStorage(): Promise<void>;
  /**
   * With `keys: "passkey"`: prompts for the passkey that `enroll` will use, and spends no grant.
   * Call it from a click, before you open the camera. Otherwise `enroll` prompts.
   */
  createPasskey(options: PasskeyOptions): Promise<void>;
  /**
   * With `keys: "passkey"`: closes an open prompt, wipes the last one's secret from memory, and has the platform remove
   * a passkey that was made but never enrolled. A success does so too, as do five minutes and leaving the page.
   */
  lock(): void;
  /** Makes a credential on this device. It replaces the user's earlier one only once the server has accepted it. */
  enroll(options: EnrollOptions): Promise<Credential>;
  signIn(options: SignInOptions): Promise<SignInResult>;
  /**
   * The credential that `signIn` would use. It throws `not_enrolled`, `user_required` or `model_mismatch`
   * without touching the network, so call it before you open the camera.
   */
  credential(query?: CredentialQuery): Promise<Credential>;
  /**
   * As `credential`, but if an enrolment or a renewal of the user is unconfirmed, it first asks the server which
   * credential is live. That counts as no attempt. Call it to learn which model to load.
   */
  settle(options?: Abortable & Pick<CredentialQuery, "user">): Promise<Credential>;
  /**
   * As `settle`, but it always asks the server, and throws what would stop any face: `revoked`, `wait`, `disabled`,
   * `profile_retired` or `unknown_credential`. That counts as no attempt. Call it before you open the camera.
   * With `keys: "passkey"`, both prompt for the passkey, which `signIn` then need not.
   */
  check(options?: Abortable & Pick<CredentialQuery, "user">): Promise<Credential>;
  /** The models that the server enrols, the one that it prefers first. */
  models(options?: Abortable): Promise<string[]>;
  /** This browser's credentials at this server, newest first. */
  credentials(): Promise<Credential[]>;
  /** Deletes a credential's keys from this browser. The server keeps its record until your backend revokes it. */
  forget(id: string): Promise<void>;
}
