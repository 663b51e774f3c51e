import { FaceveilError } from "./errors.js";
import type { OfferedProfile } from "./messages.js";
import type { Account } from "./store.js";
import type { CredentialQuery } from "./types.js";

/** Picks the server's first profile for the model. Embeddings of two models can be equally long, so it never guesses. */
export function chooseProfile(offered: OfferedProfile[], model: string | undefined, dim?: number): OfferedProfile {
  const ofModel = offered.filter((profile) => model === undefined || profile.model === model);
  const [first, ...others] = ofModel.filter((profile) => dim === undefined || profile.dim === dim);
  const open = offered.filter((profile) => !profile.signInOnly);
  const takes = `the server takes ${open.map((profile) => `${profile.model} (${profile.dim} values)`).join(", ") || "none"}`;
  if (ofModel.length === 0) throw new FaceveilError("unknown_profile", `no policy for the model ${model}: ${takes}`);
  if (!first) throw new FaceveilError("invalid_embedding", `the embedding has ${dim} values, but ${takes}`);
  if (others.some((profile) => profile.model !== first.model)) {
    throw new FaceveilError("invalid_argument", `name the model: ${takes}`);
  }
  if (first.signInOnly) throw new FaceveilError("unknown_profile", `${first.model} is for sign-in only: ${takes}`);
  return first;
}

/** Returns one user's credentials that fit the query, in the order given. */
export function chooseCredentials<T extends Account>(stored: T[], { user, model }: CredentialQuery): [T, ...T[]] {
  const own = stored.filter((credential) => user === undefined || credential.user === user);
  if (!own[0]) throw new FaceveilError("not_enrolled", "this browser holds no credential for the user");
  if (new Set(own.map((credential) => credential.user)).size > 1) {
    throw new FaceveilError("user_required", "several users are enrolled in this browser, so name one");
  }
  const [first, ...others] = own.filter((credential) => model === undefined || credential.model === model);
  if (!first)
    throw new FaceveilError("model_mismatch", `the credential is for the model ${own[0].model}, not ${model}`);
  return [first, ...others];
}

/** The one that a sign-in would try. */
export function chooseCredential<T extends Account>(stored: T[], query: CredentialQuery): T {
  const fitting = chooseCredentials(stored, query);
  return onePerUser(fitting)[0] ?? fitting[0];
}

/** Keeps one credential for each user: the one that the server confirmed, if there is one, or else the first. */
export function onePerUser<T extends Account>(stored: T[]): T[] {
  const chosen = new Map<string, T>();
  for (const credential of stored) {
    if (!chosen.has(credential.user) || !credential.pendingGrant) chosen.set(credential.user, credential);
  }
  return stored.filter((credential) => chosen.get(credential.user) === credential);
}
