// Shows each request of the page, with its body byte for byte.
import { badge, byId, create } from "./dom.js";

/** Wraps the page's own fetch and cipher, so that what is shown does not rest on what the SDK says of itself. */
export function watchRequests(): void {
  const encrypt = crypto.subtle.encrypt.bind(crypto.subtle);
  crypto.subtle.encrypt = (algorithm, key, template) => {
    drawTemplate(template as Uint8Array);
    return encrypt(algorithm, key, template);
  };

  const send = window.fetch;
  window.fetch = (input, init) => {
    const response = send(input, init);
    const address = addressOf(input instanceof Request ? input.url : input);
    // Neither of these ever leaves.
    if (init?.signal?.aborted || init?.cache === "only-if-cached") return response;
    if (!init?.body && !address.startsWith("/v1/")) showDownload(address);
    else {
      const summary = showCall(`${init?.method ?? "GET"} ${address}`, String(init?.body ?? ""));
      void response
        .then(verdictOf, () => "no answer")
        .then((verdict) => summary.append(badge(verdict, verdict === "ok")));
    }
    return response;
  };

  // What the browser fetches by itself: the page, its scripts, its style and its icon.
  showDownload(addressOf(location.href));
  new PerformanceObserver((list) => {
    for (const { name, initiatorType } of list.getEntries() as PerformanceResourceTiming[]) {
      if (initiatorType !== "fetch") showDownload(addressOf(name));
    }
  }).observe({ type: "resource", buffered: true });
}

function addressOf(target: string | URL): string {
  const { origin, pathname, search } = new URL(target, location.href);
  return `${origin === location.origin ? "" : origin}${pathname}${search}`;
}

async function verdictOf(response: Response): Promise<string> {
  if (response.ok) return "ok";
  const refusal: { code?: string } | null = await response
    .clone()
    .json()
    .catch(() => null);
  return refusal?.code ?? `status ${response.status}`;
}

function showDownload(address: string): void {
  const list = byId("download-list");
  list.prepend(`GET ${address}\n`);
  byId("download-count").textContent = `${list.childNodes.length}, cached ones too`;
}

function showCall(line: string, body: string): HTMLElement {
  const hasTemplate = /"template":"[^"]/.test(body);
  const size = `${new Blob([body]).size.toLocaleString("en")} bytes`;
  const summary = create("summary", {}, create("code", {}, line), create("small", {}, size));
  const parts = body.split(/("\w+":)/).map((part, i) => (i % 2 ? create("b", {}, part) : part));
  const log = byId("wire");
  if (hasTemplate) for (const open of log.querySelectorAll("details")) open.open = false;
  log.prepend(
    create("li", {}, create("details", { open: hasTemplate }, summary, create("pre", { tabIndex: 0 }, ...parts))),
  );
  return summary;
}

function drawTemplate(template: Uint8Array): void {
  const latest = byId<HTMLCanvasElement>("latest-template");
  const previous = byId<HTMLCanvasElement>("previous-template");
  Object.assign(previous, { width: latest.width, height: latest.height }).getContext("2d")?.drawImage(latest, 0, 0);

  // The binary form of docs/spec.md: the fifth byte is the length of the profile that follows it.
  const payload = template.subarray(5 + (template[4] ?? 0));
  const bits = payload.length * 8;
  const width = Math.ceil(Math.sqrt(bits * 2));
  const image = new ImageData(width, Math.ceil(bits / width));
  for (let bit = 0; bit < bits; bit++) {
    if (((payload[bit >> 3] ?? 0) >> (bit & 7)) & 1) image.data.set([20, 160, 145, 255], bit * 4);
  }
  Object.assign(latest, { width, height: image.height }).getContext("2d")?.putImageData(image, 0, 0);
  byId("template").hidden = false;
}
