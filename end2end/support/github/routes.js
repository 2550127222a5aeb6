// The stand-in's REST routes. Each returns `[status, body]`, or nothing for 404.

const invalid = (message) => [422, { message: "Validation Failed", errors: [{ code: "custom", message }] }];
const named = (names) => names.map((name) => ({ name }));

export function routes(github, name) {
  const repo = `/repos/${name}`;
  const find = (number) => github.issues[number - 1];
  const describe = (full_name) => ({
    full_name,
    clone_url: `${github.url}/${full_name}.git`,
    default_branch: "main",
    private: full_name === name,
  });

  return {
    "GET /user/repos": () => [200, [...github.others, name].map(describe)],
    [`GET ${repo}`]: () => [200, describe(name)],
    [`GET ${repo}/branches`]: () => [200, named(github.branches)],
    [`GET ${repo}/collaborators/([^/]+)/permission`]: (_, login) =>
      github.permissions[login] && [200, { permission: github.permissions[login] }],

    [`GET ${repo}/issues`]({ query }) {
      const matches = (issue) => issue.state === (query.state ?? "open") && issue.labels.includes(query.labels);
      return [200, github.issues.filter(matches).toReversed()];
    },
    [`GET ${repo}/issues/comments`]({ query }) {
      const newer = github.comments.filter((comment) => comment.updated_at >= (query.since ?? ""));
      return [200, newer.toSorted((a, b) => a.updated_at.localeCompare(b.updated_at))];
    },
    [`POST ${repo}/issues/(\\d+)/comments`]: ({ body }, number) => [
      201,
      github.comment(find(number), "owner", body.body),
    ],
    [`GET ${repo}/issues/(\\d+)/labels`]: (_, number) => [200, named(find(number).labels)],
    [`POST ${repo}/issues/(\\d+)/labels`]({ body }, number) {
      find(number).labels = [...new Set([...find(number).labels, ...body.labels])];
      return [200, named(find(number).labels)];
    },
    [`DELETE ${repo}/issues/(\\d+)/labels/(.+)`](_, number, label) {
      if (!find(number).labels.includes(label)) return [404, { message: "Label does not exist" }];
      find(number).labels = find(number).labels.filter((other) => other !== label);
      return [200, named(find(number).labels)];
    },

    [`GET ${repo}/pulls`]: ({ query }) => [
      200,
      github.pulls.filter((pull) => pull.state === "open" && `${name.split("/")[0]}:${pull.head}` === query.head),
    ],
    [`POST ${repo}/pulls`]({ body: { title, head, base, body } }) {
      if (![head, base].every((branch) => github.branches.includes(branch))) return invalid("No such branch");
      if (github.pulls.some((pull) => pull.state === "open" && pull.head === head)) {
        return invalid(`A pull request already exists for ${head}.`);
      }
      return [201, github.open(title, { labels: [], head, base, body, merged: false, pull_request: {} })];
    },
    [`GET ${repo}/pulls/(\\d+)`]: (_, number) => [200, find(number)],
    [`PATCH ${repo}/pulls/(\\d+)`]: ({ body }, number) => [200, Object.assign(find(number), body)],
    [`DELETE ${repo}/git/refs/heads/(.+)`](_, branch) {
      if (!github.branches.includes(branch)) return [422, { message: "Reference does not exist" }];
      github.git("branch", "--delete", "--force", branch);
      return [204];
    },
  };
}
