// Kills the server at an exact moment, from a wrapper around git. The server itself has no test hooks.

import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";

import { requireProgram } from "../support/programs.js";

/**
 * When the trap springs, and a pattern for git's directory and arguments. A git that updates refs may be started long
 * before its request, so it is trapped as it is `asked` to commit a transaction, or as it has `answered`.
 */
export const GAPS = {
  "row written, agent not spawned": ["before", "*/agent-*read-tree?--reset*"],
  "agent ended, work not committed": ["before", "*/agent-*add?--all*"],
  "work committed, run not closed": ["answered", "*sdlc:?save?run*"],
  "gate's edits saved, not recorded": ["answered", "*sdlc:?take?a?gate*"],
  "gates passed, proof not made": ["before", "*ignoreCase=false?update-index?-z?--index-info*"],
  "intent recorded, branch not moved": ["asked", "*sdlc:?merge*"],
  "branch moved, not recorded": ["answered", "*sdlc:?merge*"],
  "change moved, not recorded": ["answered", "*sdlc:?move?a?change*"],
  "proposed moved, not recorded": ["answered", "*sdlc:?propose*"],
};

export class Traps {
  #file;

  constructor(scratch) {
    this.#file = path.join(scratch.root, "trap");
    const git = requireProgram("git");
    scratch.program(
      "git",
      `call="$PWD $*"
      springs() {
        read -r when pattern 2> /dev/null < "${this.#file}" && [ "$when" = "$1" ] || return 1
        case "$call" in $pattern) rm "${this.#file}" 2> /dev/null ;; *) return 1 ;; esac
      }
      kill_server() { kill -9 $PPID; exit 1; }
      relay() {
        while read -r line; do
          if [ "$line" = "$1" ] && springs "$2"; then kill_server; fi
          echo "$line"
        done
      }

      if springs before; then kill_server; fi
      case "$call" in
        *update-ref?-m?sdlc:*)
          # The first relay is in the background, so that this ends when git does.
          exec 3<&0
          { exec 2> /dev/null; relay commit asked <&3 & } | "${git}" "$@" | relay "commit: ok" answered ;;
        *) exec "${git}" "$@" ;;
      esac`,
    );
  }

  set(gap) {
    writeFileSync(this.#file, `${GAPS[gap].join(" ")}\n`);
  }

  clear() {
    rmSync(this.#file, { force: true });
  }
}
