// Reads the imports of Rust crates, and finds circles among files and among folders, and index files that hold code.
// Usage: node end2end/layout/imports.js CRATE_FOLDER...
import { readFileSync, readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { pathToFileURL } from "node:url";

const isIndex = (file) => ["mod.rs", "lib.rs"].includes(basename(file));
const isTest = (file) => /(^|\/)(tests?|testing)(\/|\.rs$)|_test\.rs$/.test(file);

/** Without comments, strings and the test module. */
function code(text) {
  const noise = /\/\/.*|\br(#*)"[^]*?"\1|'(?:\\.|[^\\'])'|"(?:\\[^]|[^\\"])*"/g;
  return text.replace(noise, "").replace(/^#\[cfg\((all\()?test.*\]\n(pub\(\w+\) )?mod \w+ \{[^]*/m, "");
}

/** `a::{b, c::{d as e}}` gives `a::b` and `a::c::d`. */
function flatten(tree) {
  let flat = tree.replace(/ as \w+/g, "").replace(/\s/g, "");
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  while (innermost.test(flat)) {
    flat = flat.replace(innermost, (_, prefix, list) => list.replace(/[^,]+/g, (item) => prefix + item));
  }
  return flat.split(",").filter(Boolean).map((path) => path.replace(/::self$/, "").split("::"));
}

/** Each module by its path, such as `crate::board::tasks`. */
function readModules(source) {
  const modules = new Map();
  for (const file of readdirSync(source, { recursive: true })) {
    if (!file.endsWith(".rs") || file === "main.rs" || isTest(file)) continue;
    const parts = file.replace(/\.rs$/, "").split("/");
    const path = ["crate", ...(isIndex(file) ? parts.slice(0, -1) : parts)];
    const module = { file: join(source, file), path, imports: [], exports: [] };
    module.rest = code(readFileSync(module.file, "utf8")).replace(
      /\b(pub(?:\([\w: ]+\))? )?use ([^;<]+);/g,
      (_, isPublic, tree) => {
        module[isPublic && isIndex(file) ? "exports" : "imports"].push(...flatten(tree));
        return "";
      },
    );
    for (const [inline] of module.rest.matchAll(/\b\w+(::\w+)+/g)) module.imports.push(inline.split("::"));
    modules.set(path.join("::"), module);
  }
  return modules;
}

/** The module that defines what `names` refers to, following re-exports. Undefined for another crate's item. */
function resolve(modules, from, names) {
  const find = (path) => modules.get(path.join("::"));
  let [at, rest] = [from, names];
  if (rest[0] === "crate") [at, rest] = [find(["crate"]), rest.slice(1)];
  else if (rest[0] === "self") rest = rest.slice(1);
  else if (rest[0] !== "super" && !find([...from.path, rest[0]])) return undefined;

  for (const [index, name] of rest.entries()) {
    const next = find(name === "super" ? at.path.slice(0, -1) : [...at.path, name]);
    if (!next) return reexported(modules, at, rest.slice(index)) ?? at;
    at = next;
  }
  return at;
}

function reexported(modules, index, [name, ...rest]) {
  const named = index.exports.find((path) => path.at(-1) === name);
  if (named) return resolve(modules, index, [...named, ...rest]);
  const defines = new RegExp(`\\b(struct|enum|fn|const|type|trait) ${name}\\b`);
  const globs = index.exports.filter((path) => path.at(-1) === "*");
  return globs.map((path) => resolve(modules, index, path.slice(0, -1))).find((it) => it && defines.test(it.rest));
}

/** An import between two files counts between the two siblings that hold them, be those files or folders. */
function importsAmongSiblings(modules) {
  const edges = new Map();
  for (const from of modules.values()) {
    for (const to of from.imports.map((names) => resolve(modules, from, names))) {
      if (!to || to === from || (isIndex(to.file) && from.path.join("::").startsWith(to.path.join("::")))) continue;
      let depth = 0;
      while (from.path[depth] === to.path[depth]) depth += 1;
      const [a, b] = [from, to].map((module) => module.path.slice(0, depth + 1).join("::"));
      edges.set(a, (edges.get(a) ?? new Set()).add(b));
    }
  }
  return edges;
}

function circles(edges) {
  const [found, finished] = [[], new Set()];
  const visit = (node, trail) => {
    if (trail.includes(node)) found.push([...trail.slice(trail.indexOf(node)), node]);
    else if (!finished.has(node)) {
      for (const next of edges.get(node) ?? []) visit(next, [...trail, node]);
      finished.add(node);
    }
  };
  for (const node of edges.keys()) visit(node, []);
  return found;
}

/** One sentence for each fault in the crate. */
export function faults(crate) {
  const modules = readModules(join(crate, "src"));
  const holdsCode = ({ file, rest }) => isIndex(file) && /\b(fn|struct|enum|impl|trait|const|static|type)\b/.test(rest);
  const indexes = [...modules.values()].filter(holdsCode);
  return [
    ...circles(importsAmongSiblings(modules)).map((circle) => `Import circle: ${circle.join(" -> ")}`),
    ...indexes.map(({ file }) => `${relative(crate, file)} holds code, and should only list its parts`),
  ];
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  for (const crate of process.argv.slice(2)) faults(crate).forEach((fault) => console.log(`${crate}: ${fault}`));
}
