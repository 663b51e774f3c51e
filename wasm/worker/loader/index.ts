import { rehearse } from "./rehearsal.js";
import { createWorker } from "./worker.js";

export { LogRelay } from "./log.js";

const limits = {
  instances: 4,
  instanceBytes: 24 << 20,
  instanceJobs: 5000,
  waiting: 256,
  // Together under the 30 s for which Cloudflare keeps a request alive after its client has gone.
  waitMs: 8_000,
  requestMs: 20_000,
  cronMs: 14 * 60_000,
};

export default createWorker(limits, rehearse());
