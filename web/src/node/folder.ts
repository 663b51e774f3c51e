import { readdir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";

export interface FolderEntry {
  path: string;
  /** `person/file`, as a line of a labels file. */
  label?: string;
  /** Why it has no label, and is left out. */
  skipped?: string;
}

/** Every file under a folder of people, in a fixed order. Hidden files and folders are passed over. */
export async function listPeople(folder: string): Promise<FolderEntry[]> {
  const entries: FolderEntry[] = [];
  const people = new Set<string>();
  const top = await realpath(folder);
  const linked = new Set<string>();
  const visit = async (parts: string[], parent: string): Promise<void> => {
    const path = join(folder, ...parts);
    const [person, ...rest] = parts;
    // A link that leads nowhere counts as a file, which is then named as unreadable.
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
      if (rest.length === 0) return void entries.push({ path, skipped: "it is in no person's folder" });
      people.add(person!);
      return void entries.push({ path, label: `${person}/${rest.join("-")}`.replace(/[\r\n]/g, " ") });
    }
    const real = await realpath(path);
    if (real !== join(parent, parts.at(-1) ?? "")) {
      // Following such a link would file one person's photos under another, or never end.
      if ([top, ...linked].some((other) => within(real, other) || within(other, real))) {
        return void entries.push({ path, skipped: "it leads to a folder that is read already" });
      }
      linked.add(real);
    }
    for (const name of (await readdir(path)).sort()) if (!name.startsWith(".")) await visit([...parts, name], real);
  };
  await visit([], top);
  if (people.size < 2) throw new Error(`${folder} must hold a folder of photos for each of at least two people`);
  return entries;
}

function within(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}
