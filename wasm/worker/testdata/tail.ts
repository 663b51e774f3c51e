// The Worker as its own Tail Worker, which sees each invocation's log as Logpush would.
import worker from "../loader/index.js";

export * from "../loader/index.js";

interface Invocation {
  logs: { message: unknown[] }[];
}

export default {
  ...worker,
  tail(invocations: Invocation[]): void {
    for (const { logs } of invocations) {
      const text = JSON.stringify(logs.map(({ message }) => message));
      const events = text.match(/"audit/g)?.length;
      if (events) console.log(`an invocation logged ${events} events in ${text.length} characters`);
    }
  },
};
