export { FaceveilError } from "../client/errors.js";
export type { Photo } from "./decode.js";
export type { ModelName } from "./models.js";
export * from "./photo.js";
