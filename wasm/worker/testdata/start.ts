// The Worker, with a report at /start of what its instances drew and hold, and of how a second rehearsal at the top level went.
import { instances, memories, requests, secure } from "./spy.js";
import worker from "../loader/index.js";
import { rehearse } from "../loader/rehearsal.js";
import type { Context } from "../loader/worker.js";

export { LogRelay } from "../loader/log.js";

let statuses: number[] | undefined;
void rehearse().then((rehearsal) => (statuses = requests.begun ? undefined : rehearsal.statuses));

export default {
  async fetch(request: Request, env: object, context: Context): Promise<Response> {
    requests.begun = true;
    if (new URL(request.url).pathname !== "/start") return worker.fetch(request, env, context);
    const marks = new TextDecoder().decode(memories[0]!.buffer).match(/mark-of-the-[a-z]{4}/g);
    return Response.json({ instances, secure, marks, statuses, statusesInARequest: (await rehearse()).statuses });
  },
};
