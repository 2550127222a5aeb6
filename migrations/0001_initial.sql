-- A `doc` is the JSON of the domain type of the same name. The columns beside it are copies to filter and sum by.

CREATE TABLE workspaces (
    id      TEXT PRIMARY KEY,
    path    TEXT NOT NULL UNIQUE,
    git_dir TEXT NOT NULL,
    -- A removed workspace keeps its rows, for when it is added again.
    is_removed INTEGER NOT NULL DEFAULT 0,
    doc     TEXT NOT NULL
) STRICT;

CREATE TABLE tasks (
    workspace  TEXT NOT NULL REFERENCES workspaces,
    number     INTEGER NOT NULL,
    state      TEXT NOT NULL,
    parent     INTEGER,
    -- The newest event of the transaction that last changed the row.
    changed_at INTEGER NOT NULL,
    -- The id, title and objective in lower case.
    search     TEXT NOT NULL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (workspace, number)
) STRICT;
CREATE INDEX tasks_by_state ON tasks (workspace, state, number);
CREATE INDEX tasks_by_parent ON tasks (workspace, parent, number);
CREATE INDEX tasks_by_change ON tasks (workspace, changed_at);

-- What each version of a task's plan said beside its steps.
CREATE TABLE plans (
    workspace TEXT NOT NULL REFERENCES workspaces,
    task      INTEGER NOT NULL,
    version   INTEGER NOT NULL,
    doc       TEXT NOT NULL,
    PRIMARY KEY (workspace, task, version)
) STRICT;

-- `doc` is a `planner::Session`.
CREATE TABLE conversations (
    id        TEXT PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces,
    doc       TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    workspace  TEXT NOT NULL REFERENCES workspaces,
    task       INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    role       TEXT NOT NULL,
    status     TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    tokens     INTEGER,
    cost_usd   REAL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (workspace, task, number)
) STRICT;
CREATE INDEX runs_by_status ON runs (workspace, status);

CREATE TABLE escalations (
    workspace  TEXT NOT NULL REFERENCES workspaces,
    number     INTEGER NOT NULL,
    task       INTEGER NOT NULL,
    is_open    INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (workspace, number)
) STRICT;
CREATE INDEX escalations_by_task ON escalations (workspace, task);
CREATE INDEX escalations_by_openness ON escalations (workspace, is_open);
CREATE INDEX escalations_by_change ON escalations (workspace, changed_at);

CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL REFERENCES workspaces,
    task      INTEGER,
    kind      TEXT NOT NULL,
    doc       TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_workspace ON events (workspace);
CREATE INDEX events_by_task ON events (workspace, task);
CREATE INDEX events_by_kind ON events (workspace, kind);

-- `key` is a hash of a tree and of everything that defines the gates.
CREATE TABLE gate_passes (
    workspace TEXT NOT NULL REFERENCES workspaces,
    key       TEXT NOT NULL,
    PRIMARY KEY (workspace, key)
) STRICT;

CREATE TABLE review_drafts (
    workspace TEXT NOT NULL REFERENCES workspaces,
    run       TEXT NOT NULL,
    doc       TEXT NOT NULL,
    PRIMARY KEY (workspace, run)
) STRICT;

-- `id` is a hash of the browser's cookie.
CREATE TABLE sessions (
    id             TEXT PRIMARY KEY,
    created_at     INTEGER NOT NULL,
    unlocked_until INTEGER NOT NULL DEFAULT 0
) STRICT;

-- At most one row. `hash` is an Argon2id PHC string.
CREATE TABLE pin (
    id               INTEGER PRIMARY KEY CHECK (id = 1),
    hash             TEXT NOT NULL,
    wrong_tries      INTEGER NOT NULL DEFAULT 0,
    locked_out_until INTEGER NOT NULL DEFAULT 0
) STRICT;
