import { readdir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";

export interface FolderEntry {
  path: string;
  /** The path below the folder, as a line of a labels file. `faceveil` decides which part of it is the person. */
  label?: string;
  /** It lies more than one folder deep. */
  nested?: boolean;
  /** Why it has no label, and is left out. */
  skipped?: string;
}

/** Every file under a folder of people, in a fixed order. Hidden files and folders are passed over. */
export async function listPeople(folder: string): Promise<FolderEntry[]> {
  const entries: FolderEntry[] = [];
  const folders = new Set<string>();
  const top = await realpath(folder);
  const linked = new Set<string>();
  const visit = async (parts: string[], parent: string): Promise<void> => {
    const path = join(folder, ...parts);
    // A link that leads nowhere counts as a file, which is then named as unreadable.
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
      if (parts.length < 2) return void entries.push({ path, skipped: "it is in no person's folder" });
      folders.add(parts.slice(0, -1).join("/"));
      return void entries.push({ path, label: labelOf(parts), nested: parts.length > 2 });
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
  if (folders.size < 2) throw new Error(`${folder} must hold a folder of photos for each of at least two people`);
  return entries;
}

/** Quoted as in CSV, so that no mark in a name parts columns. A backslash would part folders. */
function labelOf(parts: string[]): string {
  const label = parts
    .join("/")
    .replace(/[\r\n]/g, " ")
    .replaceAll("\\", "%5C");
  return /^[\p{L}\p{N}][\p{L}\p{N}_./-]*$/u.test(label) ? label : `"${label.replaceAll('"', '""')}"`;
}

function within(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}
