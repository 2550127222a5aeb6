// A plan of 30 steps whose agent fails gates, conflicts with others, adds tests, misspells and leaves processes behind.
// Some steps wait for a verdict, and others are stacked on them.

import { randomSteps } from "../support/random.js";

export const STEPS = 30;

/** Fails on the word BROKEN, when two steps claim the same port, and when a test in `tests` fails. */
export const GATE = `! grep -rq BROKEN --include='*.txt' . && [ -z "$(cat claims/* | sort | uniq -d)" ] &&
  for file in tests/*.sh; do sh -e "$file" || exit 1; done`;

/** A gate that edits the files of a change. */
const SPELLING = "grep -lsx gren *.txt | while read -r file; do echo green > $file; done";

export const FILES = { "shared.txt": "start\n", "claims/base.txt": "port 0\n", "tests/all.sh": ":\n" };

/** A run enters the ledger only once it has written its file, so the ledger lists what must never be lost. */
export const agent = (ledger) => `
mkdir -p work
echo "$SDLC_RUN_ID" > "work/$SDLC_RUN_ID.txt"
touch "${ledger}/$SDLC_RUN_ID"
sleep 0.2
case "$SDLC_STEP_ID" in
  *[16]) if [ "$SDLC_ATTEMPT" = 1 ]; then echo BROKEN; else echo mended; fi > "$SDLC_STEP_ID.txt" ;;
  *[27]) sed -i '/^[<=>]/d' shared.txt; grep -qx "$SDLC_STEP_ID" shared.txt || echo "$SDLC_STEP_ID" >> shared.txt ;;
  *3) claim="claims/$SDLC_STEP_ID.txt"; rm -f "$claim"
      if grep -qx "port 1" claims/*; then echo "port $SDLC_STEP_ID"; else echo "port 1"; fi > "$claim" ;;
  *4) setsid sleep 600 > /dev/null 2>&1 & sleep 0.2 ;;
  *5) echo "echo $SDLC_STEP_ID" > "$SDLC_STEP_ID.sh"; echo "sh $SDLC_STEP_ID.sh" > "tests/$SDLC_STEP_ID.sh" ;;
  *8) echo "echo $SDLC_STEP_ID" > "$SDLC_STEP_ID.sh"; echo "sh $SDLC_STEP_ID.sh" > "tests/$SDLC_STEP_ID-helper.sh" ;;
  *[09]) echo gren > "$SDLC_STEP_ID.txt" ;;
esac`;

export const CONFIG = {
  agents: { scripted: { command: ["agent"] } },
  gates: [
    { name: "spelling", command: SPELLING },
    { name: "check", command: GATE },
  ],
  review: { autoAcceptUpTo: "R3" },
  execution: { maxParallelWorkers: 4, maxAttempts: 10 },
};

/** Each of these stands on the one before it, and all but the last need a verdict. */
const STACK = ["s0", "s4", "s10", "s14", "s20", "s24"];

/** The steps that share a file or a port wait for nothing, so that they really meet. */
export function plan(random) {
  const shaped = (step) => {
    const place = STACK.indexOf(step.id);
    if (place < 0) return /[237]$/.test(step.id) ? { ...step, depends_on: [] } : step;
    const risk = place + 1 < STACK.length ? "R4" : undefined;
    return { ...step, risk, depends_on: STACK.slice(0, place).slice(-1) };
  };
  return { steps: randomSteps(random, STEPS, 2).map(shaped) };
}
