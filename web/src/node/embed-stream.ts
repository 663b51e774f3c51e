import { once } from "node:events";
import { FaceveilError, hasCode } from "../client/errors.js";
import { photoEmbedder, type PhotoOptions } from "./photo.js";

/** Prints one JSON line for each photo as soon as it is done, so that a program can ask for one at a time. Says whether all were usable. */
export async function embedStream(
  paths: Iterable<string> | AsyncIterable<string>,
  options: PhotoOptions,
): Promise<boolean> {
  const { model, embed } = await photoEmbedder(options);
  let [asked, used] = [0, 0];
  for await (const photo of paths) {
    const result = await embed(photo).catch(photoFault);
    asked++;
    if (result instanceof FaceveilError) console.error(`skipped ${photo}: ${result.message}`);
    else used++;
    const line =
      result instanceof FaceveilError
        ? { photo, error: result.code, message: result.message }
        : { photo, model, embedding: [...result] };
    if (!process.stdout.write(`${JSON.stringify(line)}\n`)) await once(process.stdout, "drain");
  }
  if (asked === 0) throw new Error("standard input named no photo");
  return used === asked;
}

/** Returns an error that concerns one photo alone, and throws any other. */
export function photoFault(error: unknown): FaceveilError {
  if (!hasCode(error, "unreadable_photo", "no_face", "several_faces")) throw error;
  return hasCode(error, "several_faces")
    ? new FaceveilError(error.code, `${error.message}; --faces middle takes the one nearest the middle`)
    : error;
}
