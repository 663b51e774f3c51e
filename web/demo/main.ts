import { createClient } from "../src/client/index.js";
import "../src/element/index.js";
import { backend, type Model } from "./backend.js";
import { deviceItem } from "./devices.js";
import { byId, create } from "./dom.js";
import { explain } from "./explain.js";
import { readEmbeddings } from "./files.js";
import { sampleOf } from "./samples.js";
import { watchRequests } from "./wire.js";

watchRequests();
const face = createClient({ server: "/" });
const main = document.querySelector("main") as HTMLElement;
const userField = byId<HTMLInputElement>("user");
const modelField = byId<HTMLSelectElement>("model");
const widget = document.querySelector("face-login") as HTMLElementTagNameMap["face-login"];
let models: Model[] = [];

const chosen = (group: string): string => document.querySelector<HTMLInputElement>(`#${group} :checked`)?.value ?? "";

function account(): string {
  const user = userField.value.trim();
  if (!user) throw new Error("Type an account name first.");
  return user;
}

/** Runs one action at a time, and shows what came of it. */
async function act(action: () => Promise<string>): Promise<void> {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  const result = byId("result");
  result.textContent = "";
  try {
    Object.assign(result, { textContent: await action().finally(showDevices), className: "" });
  } catch (error) {
    Object.assign(result, { textContent: explain(error), className: "bad" });
  }
  main.ariaBusy = "false";
}

async function showDevices(): Promise<void> {
  const user = userField.value.trim();
  const [devices, local] = await Promise.all([user ? backend.devices(user) : [], face.credentials()]);
  if (user !== userField.value.trim()) return;
  const items = devices.map((device) =>
    deviceItem(
      device,
      local.some(({ id }) => id === device.id),
      () =>
        act(async () => {
          await backend.revoke(user, device.id);
          return "Revoked: the server destroyed that device's record. Try to sign in now.";
        }),
    ),
  );
  byId("devices").replaceChildren(...items);
}

async function embeddings(person: string, count: number): Promise<{ model: string; embeddings: ArrayLike<number>[] }> {
  const selected = (): Model => models[modelField.selectedIndex] as Model;
  if (chosen("source") === "samples") {
    const { model, dim } = selected();
    return { model, embeddings: await Promise.all(Array.from({ length: count }, () => sampleOf(person, dim))) };
  }
  const rows = await readEmbeddings([...(byId<HTMLInputElement>("file").files ?? [])]);
  const fits = ({ dim }: Model): boolean => dim === rows[0]?.length;
  if (!fits(selected()) && models.some(fits)) modelField.selectedIndex = models.findIndex(fits);
  return { model: selected().model, embeddings: rows };
}

async function enroll(): Promise<string> {
  const user = account();
  await face.enroll({ ...(await embeddings(user, 3)), grant: await backend.grant(user), label: "Demo page" });
  return enrolled(user);
}

async function signIn(person: string): Promise<string> {
  const nonce = await backend.nonce();
  const { token } = await face.signIn({ user: account(), ...(await embeddings(person, 1)), nonce });
  return signedIn(token, nonce);
}

function enrolled(user: string): string {
  return `Enrolled ${user}. The key is in this browser, and the sealed template on the server.`;
}

async function signedIn(token: string, nonce: string): Promise<string> {
  return `Signed in as ${await backend.verify(token, nonce)}. The application checked the token and its nonce.`;
}

/** The camera, the face model and the liveness check are all the element's work. */
function setUpWidget(): void {
  widget.user = userField.value.trim();
  widget.mode = chosen("mode") === "enroll" ? "enroll" : "sign-in";
  widget.getGrant = () => backend.grant(account());
  widget.getNonce = backend.nonce;
}

function showSource(): void {
  widget.cancel();
  byId("result").textContent = "";
  for (const element of document.querySelectorAll<HTMLElement>("[data-source]")) {
    element.hidden = !element.dataset.source?.split(" ").includes(chosen("source"));
  }
}

byId("enroll").onclick = () => act(enroll);
byId("sign-in").onclick = () => act(async () => signIn(account()));
byId("impostor").onclick = () => act(() => signIn(crypto.randomUUID()));
byId("source").onchange = showSource;
byId("mode").onchange = setUpWidget;
userField.oninput = () => {
  setUpWidget();
  showDevices().catch(() => byId("devices").replaceChildren());
};
widget.addEventListener("enrolled", ({ detail }) => {
  document.querySelector<HTMLInputElement>('#mode [value="sign-in"]')?.click();
  void act(async () => enrolled(detail.credential.user));
});
widget.addEventListener("signed-in", ({ detail }) => act(() => signedIn(detail.token, detail.nonce)));
widget.addEventListener("other-way", () => {
  const generated = document.querySelector<HTMLInputElement>('#source [value="samples"]');
  generated?.click();
  generated?.focus();
});
// The element explains most failures itself. These are the ones to which the page can add something.
widget.addEventListener("error", ({ detail: { error } }) =>
  act(async () => (["failed", "camera_denied", "camera_missing"].includes(widget.state) ? Promise.reject(error) : "")),
);
setUpWidget();
showSource();
// After Back, the browser restores the choices without an event.
addEventListener("pageshow", () =>
  setTimeout(() => {
    setUpWidget();
    showSource();
  }),
);

await act(async () => {
  const notice = await backend.notice();
  Object.assign(byId("notice"), { textContent: notice, hidden: !notice });
  models = await backend.models();
  modelField.append(...models.map(({ model, dim }) => create("option", {}, `${model} (${dim} values)`)));
  modelField.selectedIndex = Math.max(
    0,
    models.findIndex(({ model }) => model === "sample"),
  );
  await face.preload();
  return "";
});
