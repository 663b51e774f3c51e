import { createClient } from "../src/client/index.js";
import { deviceName } from "../src/element/device-name.js";
import "../src/element/index.js";
import { backend } from "./backend.js";
import { byId } from "./dom.js";
import { explain } from "./explain.js";
import { readEmbeddings } from "./files.js";
import { chosenModel, loadModels, requireFit } from "./models.js";
import { act, clearResult, showResult } from "./result.js";
import { sampleOf } from "./samples.js";
import { watchRequests } from "./wire.js";

const TYPING_PAUSE_MS = 250;

watchRequests();
const clients = { device: createClient({ server: "/" }), passkey: createClient({ server: "/", keys: "passkey" }) };
const userField = byId<HTMLInputElement>("user");
const login = document.querySelector("face-login")!;
const devices = document.querySelector("face-devices")!;

const chosen = (group: string): string => document.querySelector<HTMLInputElement>(`#${group} :checked`)?.value ?? "";
const choice = (value: string) => document.querySelector<HTMLInputElement>(`input[value="${value}"]`)!;
const keys = () => (chosen("keys") === "passkey" ? "passkey" : "device");

function account(): string {
  const user = userField.value.trim();
  if (!user) throw new Error("Type an account name first.");
  return user;
}

async function embeddings(person: string, count: number): Promise<{ model: string; embeddings: ArrayLike<number>[] }> {
  const selected = await chosenModel();
  const { model, dim } = selected;
  if (chosen("source") === "samples") {
    return { model, embeddings: await Promise.all(Array.from({ length: count }, () => sampleOf(person, dim))) };
  }
  const rows = await readEmbeddings([...(byId<HTMLInputElement>("file").files ?? [])], dim);
  await requireFit(selected, rows[0]?.length ?? 0);
  return { model, embeddings: rows };
}

async function enroll(signal: AbortSignal): Promise<string> {
  const user = account();
  const samples = await embeddings(user, 3);
  const label = deviceName(navigator, ({ browser, system }) => `${browser} on ${system}`);
  const grant = await backend.grant(user, signal);
  await clients[keys()].enroll({ ...samples, grant, label, signal }).finally(() => void devices.refresh());
  return enrolled(user);
}

async function signIn(signal: AbortSignal, person?: string): Promise<string> {
  const user = account();
  const samples = await embeddings(person ?? user, 1);
  const nonce = await backend.nonce(signal);
  const { token } = await clients[keys()]
    .signIn({ user, ...samples, nonce, signal })
    .finally(() => void devices.refresh());
  return signedIn(await backend.verify(token, nonce, signal));
}

const enrolled = (user: string) =>
  `Enrolled ${user}. The key is in ${keys() === "passkey" ? "the passkey" : "this browser"}, and the sealed template on the server.`;
const signedIn = (user: string) => `Signed in as ${user}. The application checked the token and its nonce.`;

function onPress(id: string, doing: string, action: Parameters<typeof act>[1]): void {
  // An action can end within a double click, whose second half would spend another attempt.
  byId(id).onclick = ({ detail }) => void (detail > 1 || act(doing, action));
}

/** Brings the page in line with its fields, and takes down whatever was said of their earlier values. */
function showChoices(): void {
  clearResult();
  login.cancel();
  clients.passkey.lock();
  login.keys = keys();
  login.mode = chosen("mode") === "enroll" ? "enroll" : "sign-in";
  login.user = devices.user = userField.value.trim();
  devices.hidden = !devices.user;
  for (const element of document.querySelectorAll<HTMLElement>("[data-source]")) {
    element.hidden = !element.dataset.source?.split(" ").includes(chosen("source"));
  }
}

onPress("enroll", "Enrolling…", enroll);
onPress("sign-in", "Signing in…", signIn);
onPress("impostor", "Trying a stranger's face…", (signal) => signIn(signal, crypto.randomUUID()));
byId("try").addEventListener("input", showChoices, true);

// The camera, the face model and the liveness check are all the element's work.
let verifiedUser = "";
login.getGrant = ({ signal }) => backend.grant(account(), signal);
login.getNonce = ({ signal }) => (account(), backend.nonce(signal));
login.onToken = async ({ token, nonce, signal }) => {
  verifiedUser = await backend.verify(token, nonce, signal).catch((cause: unknown) => {
    // The demo keeps no session, so without an answer nobody is signed in.
    throw new Error(explain(cause), { cause });
  });
};
login.addEventListener("status", () => showResult(""));
login.addEventListener("signed-in", () => showResult(signedIn(verifiedUser)));
login.addEventListener("enrolled", ({ detail }) => {
  choice("sign-in").click();
  showResult(enrolled(detail.credential.user));
});
login.addEventListener("other-way", () => {
  choice("samples").click();
  choice("samples").focus();
});
// The element explains each failure itself. To these the page can add something.
login.addEventListener("error", ({ detail: { code, error } }) => {
  if (["camera_denied", "camera_missing", "model_mismatch"].includes(code)) showResult(explain(error), "bad");
});

devices.getDevices = async ({ signal }) => {
  // Each letter of a name starts a refresh, and aborts the one before.
  if (document.activeElement === userField) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  signal.throwIfAborted();
  return devices.user ? backend.devices(devices.user, signal) : [];
};
devices.removeDevice = (id, { signal }) => backend.revoke(account(), id, signal);
devices.addEventListener("removed", () => {
  showResult("");
  login.cancel();
});

showChoices();
// An action loads whatever is still missing, so a click need not wait for these.
Promise.all([
  backend.notice().then((notice) => Object.assign(byId("notice"), { textContent: notice, hidden: !notice })),
  loadModels(),
  clients.device.preload(),
]).catch((error: unknown) => byId("result").textContent || showResult(explain(error), "bad"));
