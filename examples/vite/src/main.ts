import "faceveil/element";
import type { FaceLogin } from "faceveil/element";
import type { CredentialInfo } from "faceveil/server";

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const say = (text: string): void => void (byId("message").textContent = text);

// Every URL is relative, so the page also works behind a path prefix.
async function api<T>(route: string, body: object = {}): Promise<T> {
  const response = await fetch(`api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

const signIn = byId<FaceLogin>("sign-in");
signIn.getNonce = async () => (await api<{ nonce: string }>("sign-in/begin")).nonce;
signIn.addEventListener("signed-in", ({ detail }) => act("sign-in/finish", { token: detail.token }));
signIn.addEventListener("other-way", () => byId("password").querySelector("input")?.focus());

const enroll = byId<FaceLogin>("enroll");
enroll.getGrant = async () => (await api<{ grant: string }>("grant")).grant;
enroll.addEventListener("enrolled", () => render());

const stepUp = byId<FaceLogin>("step-up");
stepUp.getNonce = async () =>
  (await api<{ nonce: string }>("payment/begin", { amount: byId<HTMLInputElement>("amount").value })).nonce;
stepUp.addEventListener("signed-in", ({ detail }) =>
  api<{ paid: number }>("payment/finish", { token: detail.token })
    .then(
      ({ paid }) => say(`Paid ${paid}.`),
      (error: Error) => say(error.message),
    )
    .finally(() => stepUp.cancel()),
);

byId("password").onsubmit = (event) => {
  event.preventDefault();
  void act("password", Object.fromEntries(new FormData(byId<HTMLFormElement>("password"))));
};
byId("sign-out").onclick = () => act("sign-out");

async function act(route: string, body?: object): Promise<void> {
  await api(route, body).then(
    () => say(""),
    (error: Error) => say(error.message),
  );
  for (const element of [signIn, enroll, stepUp]) element.cancel();
  await render();
}

async function render(): Promise<void> {
  const { server, user, method, devices } = await api<{
    server: string;
    user?: string;
    method?: string;
    devices: CredentialInfo[];
  }>("state");
  for (const element of [signIn, enroll, stepUp]) element.server = server;
  stepUp.user = user;
  byId("signed-out").hidden = user !== undefined;
  byId("signed-in").hidden = user === undefined;
  byId("who").textContent = `Signed in as ${user} by ${method}.`;
  enroll.hidden = method !== "password";
  byId("devices").replaceChildren(...devices.map(deviceItem));
}

function deviceItem({ id, label, status }: CredentialInfo): HTMLElement {
  const remove = Object.assign(document.createElement("button"), {
    textContent: "Remove",
    onclick: () => act("revoke", { id }),
  });
  const item = document.createElement("li");
  item.append(`${label} (${status}) `, remove);
  return item;
}

await render();
