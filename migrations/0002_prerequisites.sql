-- Each task's `dependsOn`, turned around, so that a task's dependents are found without a scan.
CREATE TABLE prerequisites (
    workspace    TEXT NOT NULL,
    prerequisite INTEGER NOT NULL,
    task         INTEGER NOT NULL,
    PRIMARY KEY (workspace, prerequisite, task)
) STRICT, WITHOUT ROWID;

INSERT INTO prerequisites
SELECT DISTINCT workspace, CAST(substr(value, 2) AS INTEGER), number FROM tasks, json_each(doc, '$.dependsOn');

CREATE TRIGGER prerequisites_of_new_task AFTER INSERT ON tasks BEGIN
    INSERT INTO prerequisites
    SELECT DISTINCT new.workspace, CAST(substr(value, 2) AS INTEGER), new.number
    FROM json_each(new.doc, '$.dependsOn');
END;

CREATE TRIGGER prerequisites_of_changed_task AFTER UPDATE ON tasks
WHEN old.doc -> 'dependsOn' != new.doc -> 'dependsOn' BEGIN
    DELETE FROM prerequisites
    WHERE workspace = old.workspace AND task = old.number
      AND prerequisite IN (SELECT CAST(substr(value, 2) AS INTEGER) FROM json_each(old.doc, '$.dependsOn'));
    INSERT INTO prerequisites
    SELECT DISTINCT new.workspace, CAST(substr(value, 2) AS INTEGER), new.number
    FROM json_each(new.doc, '$.dependsOn');
END;
