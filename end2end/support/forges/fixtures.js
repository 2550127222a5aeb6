// Playwright's `test`, with a workspace whose `origin` is on the stand-in for GitHub.

import { WRITE_NOTE, expect, test as base } from "../fixtures.js";
import { waitFor } from "../wait.js";
import { FakeGitHub } from "./github.js";

export { NAME } from "./github.js";
export { TOKEN } from "./stand-in.js";

const PLAN = {
  steps: [
    { id: "one", summary: "First step", acceptance: ["It has a note"] },
    { id: "two", summary: "Second step", depends_on: ["one"] },
  ],
};

export const test = base.extend({
  async github({}, use) {
    const github = new FakeGitHub();
    await use(github);
    github.stop();
  },

  // `await connect()` serves the workspace. Its Architect plans two steps, after running `architect`.
  async connect({ dashboard, github, scratch }, use) {
    await use(({ worker = WRITE_NOTE, architect = "true", config } = {}) =>
      dashboard.start({
        files: { "package.json": "{}", "README.md": "# Shop\n" },
        config,
        agent: `if [ "$SDLC_ROLE" = architect ]; then
          ${architect}; echo '${JSON.stringify(PLAN)}' > "$SDLC_PLAN_FILE"
        else ${worker}; fi`,
        async prepare(repository) {
          await github.start(scratch, repository);
          repository.git("remote", "add", "origin", github.cloneUrl);
        },
      }),
    );
  },
});

export const hasLabels = (issue, ...labels) => expect.poll(() => issue.labels).toEqual(["agent", ...labels]);

/** Comments, and returns the server's reply. */
export function direct(github, issue, words, login = "writer") {
  const earlier = github.replies(issue).length;
  github.comment(issue, login, words);
  return waitFor(`a reply to ${words}`, () => github.replies(issue)[earlier]);
}

/** Returns once a whole poll has begun and ended. */
export async function polled(github) {
  const polls = () => github.requests.filter(({ call }) => call.endsWith("/issues/comments")).length;
  const earlier = polls();
  await waitFor("a poll", () => polls() > earlier + 1);
}
