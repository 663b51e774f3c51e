// Edits an ONNX file in place of decoding all of it.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { Bytes } from "../download.js";

// The numbers of the fields in onnx.proto.
const MODEL = { graph: 7 };
const GRAPH = { initializer: 5, input: 11, output: 12, valueInfo: 13 };
const VALUE_INFO = { name: 1, type: 2 };
const TYPE = { tensorType: 1 };
const TENSOR_TYPE = { shape: 2 };
const TENSOR = { name: 8, rawData: 9 };

/** Lets a network take pictures of any size, whatever the file declares. */
export function withoutShapes(model: Uint8Array): Uint8Array {
  const anyShape = edit({ [VALUE_INFO.type]: edit({ [TYPE.tensorType]: edit({ [TENSOR_TYPE.shape]: drop }) }) });
  return editGraph(model, { [GRAPH.input]: anyShape, [GRAPH.output]: anyShape, [GRAPH.valueInfo]: drop });
}

/** Exporters often list weights among the inputs, even ones that were since replaced. onnxruntime-web would ask for them. */
export function withoutWeightInputs(model: Uint8Array): Bytes {
  const [graph] = fields(model, MODEL.graph);
  if (!graph) throw new Error("the file holds no ONNX graph");
  const weights = new Set(fields(graph, GRAPH.initializer).map((tensor) => text(tensor, TENSOR.name)));
  const nameOf = (input: Uint8Array) => text(input, VALUE_INFO.name);
  const picture = fields(graph, GRAPH.input)
    .map(nameOf)
    .find((name) => !weights.has(name));
  return editGraph(model, { [GRAPH.input]: (input) => (nameOf(input) === picture ? input : undefined) });
}

/** Changes the bytes of one tensor of weights. */
export function withWeights(model: Uint8Array, name: string, change: Change): Uint8Array {
  return editGraph(model, {
    [GRAPH.initializer]: (tensor) =>
      text(tensor, TENSOR.name) === name ? edit({ [TENSOR.rawData]: change })(tensor) : tensor,
  });
}

/** Returns a field's new value, or nothing to remove it. */
type Change = (value: Uint8Array) => Uint8Array | undefined;

const drop: Change = () => undefined;

function editGraph(model: Uint8Array, changes: Record<number, Change>): Bytes {
  return edit({ [MODEL.graph]: edit(changes) })(model);
}

/** Rewrites the named fields of a message, and keeps the others as they are. */
function edit(changes: Record<number, Change>): (message: Uint8Array) => Bytes {
  return (message) => {
    const [reader, writer] = [new BinaryReader(message), new BinaryWriter()];
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      const change = changes[field];
      if (change) {
        const changed = change(reader.bytes());
        if (changed) writer.tag(field, WireType.LengthDelimited).bytes(changed);
      } else {
        writer.tag(field, type).raw(reader.skip(type));
      }
    }
    return writer.finish();
  };
}

function fields(message: Uint8Array, wanted: number): Uint8Array[] {
  const found = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    if (field === wanted) found.push(reader.bytes());
    else reader.skip(type);
  }
  return found;
}

function text(message: Uint8Array, field: number): string {
  return new TextDecoder().decode(fields(message, field)[0]);
}
