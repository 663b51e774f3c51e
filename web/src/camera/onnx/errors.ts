// Lets a FaceveilError keep its code between threads. The bundled Comlink is ours alone, so no page's own is changed.
import { transferHandlers } from "comlink";
import { FaceveilError } from "../../client/errors.js";

const standard = transferHandlers.get("throw")!;

transferHandlers.set("throw", {
  canHandle: standard.canHandle,
  serialize(thrown) {
    const { value } = thrown as { value: unknown };
    return [
      {
        code: value instanceof FaceveilError ? value.code : "failed",
        message: String((value as Error).message ?? value),
      },
      [],
    ];
  },
  deserialize(serialized) {
    const { code, message } = serialized as { code: string; message: string };
    throw new FaceveilError(code, message);
  },
});
