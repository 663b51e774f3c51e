// Logpush keeps 16,384 characters of an invocation's log, and a restore needs every event. So a job that logs more
// hands the rest, in parts, to further invocations of this Worker.

/** It leaves room for the escapes of Logpush's JSON, and for an exception. */
const partLength = 13_000;

export interface Relay {
  fetch(url: string, init: RequestInit): Promise<Response>;
}

/** The entry point that logs a part. Only this Worker reaches it, through the exports of its context. */
export const LogRelay = {
  async fetch(request: Request): Promise<Response> {
    for (const line of (await request.json()) as string[]) console.log(line);
    return new Response();
  },
};

/** The log of one job. */
export class JobLog {
  #length = 0;
  /** What waits for the relay, once the invocation's own log is full. */
  #part: string[] | undefined;
  #sent = Promise.resolve();

  constructor(readonly relay: Relay) {}

  write(line: string): void {
    if (this.#length + line.length > partLength) {
      this.#send();
      this.#part = [];
      this.#length = 0;
    }
    this.#length += line.length;
    if (this.#part) this.#part.push(line);
    else console.log(line);
  }

  /** Resolves once every line is logged. */
  flush(): Promise<void> {
    this.#send();
    return this.#sent;
  }

  #send(): void {
    const lines = this.#part?.splice(0);
    if (!lines?.length) return;
    this.#sent = this.#sent
      .then(async () => {
        const reply = await this.relay.fetch("http://relay/", { method: "POST", body: JSON.stringify(lines) });
        if (!reply.ok) throw new Error(`status ${reply.status}`);
      })
      .catch((error) => {
        console.log(JSON.stringify({ level: "ERROR", msg: "this log may be cut short", error: String(error) }));
        for (const line of lines) console.log(line);
      });
  }
}
