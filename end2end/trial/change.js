// The change that a trial makes: a comment in the project's largest source file, so that its tests must run.

import { execFileSync } from "node:child_process";
import path from "node:path";

const SLASHES = ["js", "mjs", "ts", "rs", "go", "java", "kt", "cs", "php"];
const COMMENTS = {
  ...Object.fromEntries(SLASHES.map((ending) => [`.${ending}`, "// TEXT"])),
  ".c": "/* TEXT */",
  ".py": "# TEXT",
  ".rb": "# TEXT",
};
const NOT_THE_PRODUCT = /(^|[/._-])(tests?|spec|docs?|examples?|vendor|static|scripts|gen|bench\w*|frontend)([/._-]|$)/;

/** Returns a goal, and the shell command that carries it out. */
export function editCommand(clone) {
  const listing = execFileSync("git", ["ls-tree", "-r", "--long", "HEAD"], { cwd: clone, maxBuffer: Infinity });
  const files = [...listing.toString().matchAll(/^100\d+ blob \w+ +(\d+)\t([\w./-]+)$/gm)]
    .map(([, size, name]) => ({ size: Number(size), name }))
    .filter(({ name }) => path.extname(name) in COMMENTS && !NOT_THE_PRODUCT.test(name));
  const [largest] = files.sort((a, b) => b.size - a.size);
  if (!largest) throw new Error("The repository has no source file of a kind that the trial knows.");

  const comment = COMMENTS[path.extname(largest.name)].replace("TEXT", "The end of the file.");
  // Python's linters want two empty lines after a definition.
  const gap = largest.name.endsWith(".py") ? "\\n\\n" : "\\n";
  return {
    goal: `Mark the end of ${largest.name} with a comment`,
    edit: `printf '${gap}%s\\n' '${comment}' >> ${largest.name} && git status --short >&2`,
  };
}
