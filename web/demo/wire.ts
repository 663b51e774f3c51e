// Shows the requests to the faceveil server, byte for byte.
import { badge, byId, create } from "./dom.js";

/** Wraps the page's own fetch and cipher, so that what is shown does not rest on what the SDK says of itself. */
export function watchRequests(): void {
  const encrypt = crypto.subtle.encrypt.bind(crypto.subtle);
  crypto.subtle.encrypt = (algorithm, key, template) => {
    drawTemplate(template as Uint8Array);
    return encrypt(algorithm, key, template);
  };
  const send = window.fetch;
  window.fetch = async (input, init) => {
    const { pathname } = new URL(input instanceof Request ? input.url : input, location.href);
    if (!pathname.startsWith("/v1/")) return send(input, init);
    const summary = showRequest(`${init?.method ?? "GET"} ${pathname}`, String(init?.body ?? ""));
    const response = await send(input, init);
    const refusal: { code?: string } = response.ok ? {} : await response.clone().json();
    summary.append(badge(refusal.code ?? "ok", response.ok));
    return response;
  };
}

function showRequest(line: string, body: string): HTMLElement {
  const { template }: { template?: string } = JSON.parse(body || "{}");
  const size = `${new Blob([body]).size.toLocaleString("en")} bytes`;
  const summary = create("summary", {}, create("code", {}, line), create("small", {}, size));
  const parts = body.split(/("\w+":)/).map((part, i) => (i % 2 ? create("b", {}, part) : part));
  const log = byId("wire");
  if (template) for (const open of log.querySelectorAll("details")) open.open = false;
  log.prepend(
    create("li", {}, create("details", { open: !!template }, summary, create("pre", { tabIndex: 0 }, ...parts))),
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
