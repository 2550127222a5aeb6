// Kills the server at an exact moment, from a wrapper around git. The server itself has no test hooks.

import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";

import { requireProgram } from "../support/programs.js";

/** Whether git is let run first, and a pattern for its directory and arguments. */
export const GAPS = {
  "row written, agent not spawned": ["before", "*/agent-*read-tree?--reset*"],
  "agent ended, work not committed": ["before", "*/agent-*add?--all*"],
  "work committed, run not closed": ["after", "*sdlc:?save?run*"],
  "gate's edits saved, not recorded": ["after", "*sdlc:?take?a?gate*"],
  "gates passed, proof not made": ["before", "*ignoreCase=false?update-index?-z?--index-info*"],
  "intent recorded, branch not moved": ["before", "*sdlc:?merge*"],
  "branch moved, not recorded": ["after", "*sdlc:?merge*"],
  "change moved, not recorded": ["after", "*sdlc:?move?a?change*"],
  "proposed moved, not recorded": ["after", "*sdlc:?propose*"],
};

export class Traps {
  #file;

  constructor(scratch) {
    this.#file = path.join(scratch.root, "trap");
    const git = requireProgram("git");
    scratch.program(
      "git",
      `if read -r when pattern 2> /dev/null < "${this.#file}"; then
        case "$PWD $*" in $pattern)
          if rm "${this.#file}" 2> /dev/null; then
            [ "$when" = before ] || "${git}" "$@"
            kill -9 $PPID
            exit 1
          fi
        esac
      fi
      exec "${git}" "$@"`,
    );
  }

  set(gap) {
    writeFileSync(this.#file, `${GAPS[gap].join(" ")}\n`);
  }

  clear() {
    rmSync(this.#file, { force: true });
  }
}
