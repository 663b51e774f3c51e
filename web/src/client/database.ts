import { type DBSchema, type IDBPDatabase, openDB, type StoreNames } from "idb";
import { FaceveilError } from "./errors.js";

/**
 * Returns a function that works on an IndexedDB database with one store, whose records have an `id`.
 * No connection is kept, so none blocks another tab's upgrade or goes stale when the user clears site data.
 */
export function database<Schema extends DBSchema>(name: string, store: StoreNames<Schema>) {
  return async <T>(work: (db: IDBPDatabase<Schema>) => Promise<T>): Promise<T> => {
    let db: IDBPDatabase<Schema> | undefined;
    try {
      db = await openDB<Schema>(name, 1, {
        upgrade: (created) => void created.createObjectStore(store, { keyPath: "id" }),
      });
      return await work(db);
    } catch (cause) {
      throw storageError(cause);
    } finally {
      db?.close();
    }
  };
}

export function storageError(cause: unknown): FaceveilError {
  return new FaceveilError("storage_unavailable", "the site's storage is blocked or full", { cause });
}
