-- The issues and pull requests that belong to a task. Comments from before `since`, by GitHub's clock, are not obeyed.
CREATE TABLE github_threads (
    workspace  TEXT NOT NULL REFERENCES workspaces,
    repository TEXT NOT NULL COLLATE NOCASE,
    number     INTEGER NOT NULL,
    task       INTEGER NOT NULL,
    since      TEXT NOT NULL,
    PRIMARY KEY (repository, number, workspace)
) STRICT;

-- The comments whose directive has been answered.
CREATE TABLE github_comments (
    workspace TEXT NOT NULL REFERENCES workspaces,
    id        INTEGER NOT NULL,
    PRIMARY KEY (workspace, id)
) STRICT;
