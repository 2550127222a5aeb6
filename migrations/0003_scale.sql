-- What lets a change, a tick or a page read only the rows that it needs.

-- `lane` is a `board::Lane`. Every open task starts as active, and the first change sorts them.
ALTER TABLE tasks ADD COLUMN lane TEXT NOT NULL DEFAULT 'active';
ALTER TABLE tasks ADD COLUMN chain INTEGER NOT NULL DEFAULT 0;
-- The id in its source, for a task that was imported.
ALTER TABLE tasks ADD COLUMN source_id TEXT;
UPDATE tasks SET lane = 'closed' WHERE state IN ('DONE', 'CANCELLED');
CREATE INDEX tasks_by_lane ON tasks (workspace, lane, chain DESC, number);
CREATE INDEX open_steps ON tasks (workspace, parent, number) WHERE lane != 'closed';
CREATE INDEX tasks_by_source ON tasks (workspace, source_id) WHERE source_id IS NOT NULL;
CREATE INDEX runs_by_start ON runs (workspace, started_at);

CREATE TABLE task_counts (
    workspace TEXT NOT NULL,
    state     TEXT NOT NULL,
    lane      TEXT NOT NULL,
    count     INTEGER NOT NULL,
    PRIMARY KEY (workspace, state, lane)
) STRICT, WITHOUT ROWID;
INSERT INTO task_counts SELECT workspace, state, lane, count(*) FROM tasks GROUP BY 1, 2, 3;

CREATE TRIGGER count_new_task AFTER INSERT ON tasks BEGIN
    INSERT INTO task_counts VALUES (new.workspace, new.state, new.lane, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_moved_task AFTER UPDATE ON tasks WHEN (old.state, old.lane) != (new.state, new.lane) BEGIN
    UPDATE task_counts SET count = count - 1 WHERE (workspace, state, lane) = (old.workspace, old.state, old.lane);
    INSERT INTO task_counts VALUES (new.workspace, new.state, new.lane, 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- A live run counts once it has a figure.
ALTER TABLE runs ADD COLUMN is_counted INTEGER
    AS (role != 'system' AND (status != 'running' OR coalesce(cost_usd OR tokens, 0)));
-- Cost is summed in billionths of a dollar, so that adding and taking away leaves no rounding behind.
ALTER TABLE runs ADD COLUMN nano_usd INTEGER AS (CAST(round(cost_usd * 1e9) AS INTEGER));

CREATE TABLE run_totals (
    workspace   TEXT PRIMARY KEY,
    runs        INTEGER NOT NULL DEFAULT 0,
    with_cost   INTEGER NOT NULL DEFAULT 0,
    with_tokens INTEGER NOT NULL DEFAULT 0,
    nano_usd    REAL NOT NULL DEFAULT 0,
    tokens      REAL NOT NULL DEFAULT 0
) STRICT;
INSERT INTO run_totals
SELECT workspace, count(*), count(cost_usd), count(tokens), total(nano_usd), total(tokens)
FROM runs WHERE is_counted GROUP BY 1;

-- Inserting into this view adds one run to the totals, or with a `sign` of -1 takes it away.
CREATE VIEW run_change (workspace, sign, nano_usd, tokens) AS SELECT NULL, NULL, NULL, NULL WHERE 0;
CREATE TRIGGER total_run INSTEAD OF INSERT ON run_change BEGIN
    INSERT INTO run_totals (workspace) VALUES (new.workspace) ON CONFLICT DO NOTHING;
    UPDATE run_totals SET
        runs = runs + new.sign,
        with_cost = with_cost + new.sign * (new.nano_usd IS NOT NULL),
        with_tokens = with_tokens + new.sign * (new.tokens IS NOT NULL),
        nano_usd = nano_usd + new.sign * coalesce(new.nano_usd, 0),
        tokens = tokens + new.sign * coalesce(new.tokens, 0)
    WHERE workspace = new.workspace;
END;
CREATE TRIGGER total_new_run AFTER INSERT ON runs BEGIN
    INSERT INTO run_change VALUES (new.workspace, new.is_counted, new.nano_usd, new.tokens);
END;
CREATE TRIGGER total_changed_run AFTER UPDATE ON runs BEGIN
    INSERT INTO run_change VALUES (old.workspace, -old.is_counted, old.nano_usd, old.tokens);
    INSERT INTO run_change VALUES (new.workspace, new.is_counted, new.nano_usd, new.tokens);
END;

-- A row's id is its workspace's `search_base` plus the task's number. Trigrams find any part of a word.
ALTER TABLE workspaces ADD COLUMN search_base INTEGER NOT NULL DEFAULT 0;
UPDATE workspaces SET search_base = rowid << 32;
CREATE TRIGGER place_new_workspace AFTER INSERT ON workspaces BEGIN
    UPDATE workspaces SET search_base = (SELECT max(search_base) FROM workspaces) + (1 << 32) WHERE id = new.id;
END;

CREATE VIRTUAL TABLE task_search
USING fts5(text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');
INSERT INTO task_search (rowid, text)
SELECT search_base + number, search FROM tasks JOIN workspaces ON id = workspace ORDER BY 1;

CREATE TRIGGER search_new_task AFTER INSERT ON tasks BEGIN
    INSERT INTO task_search (rowid, text)
    VALUES ((SELECT search_base FROM workspaces WHERE id = new.workspace) + new.number, new.search);
END;
CREATE TRIGGER search_edited_task AFTER UPDATE ON tasks WHEN old.search != new.search BEGIN
    UPDATE task_search SET text = new.search
    WHERE rowid = (SELECT search_base FROM workspaces WHERE id = new.workspace) + new.number;
END;
