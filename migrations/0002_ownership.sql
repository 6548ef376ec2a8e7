-- A link names a run or a problem by its id, so no id is given out twice. SQLite can add
-- AUTOINCREMENT only to a new table; the pragma keeps views and foreign keys on the old name.
PRAGMA legacy_alter_table = ON;
ALTER TABLE planned_runs RENAME TO old_planned_runs;
ALTER TABLE problems RENAME TO old_problems;
PRAGMA legacy_alter_table = OFF;

-- Every run, ended or not.
CREATE TABLE planned_runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    key        BLOB NOT NULL UNIQUE,
    setup_id   INTEGER NOT NULL, -- of setups
    typed_eta  REAL,
    typed_beta REAL,
    eta        REAL,
    eta_scaled REAL,
    beta       REAL,
    seed       INTEGER
);
INSERT INTO planned_runs SELECT * FROM old_planned_runs;
DROP TABLE old_planned_runs;

CREATE TABLE problems (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    key                BLOB NOT NULL UNIQUE,
    name               TEXT NOT NULL, -- the latest that a grid gave it
    settings           TEXT NOT NULL, -- as the oldest experiment that has it gives them
    model              TEXT NOT NULL,
    rows               INTEGER NOT NULL,
    features           INTEGER NOT NULL,
    l2                 REAL,
    l1                 REAL,
    data_hash          TEXT NOT NULL,
    notes              TEXT NOT NULL, -- on the optimum: a JSON array
    optimum_case       TEXT NOT NULL,
    certified          INTEGER NOT NULL,
    residual           REAL,
    optimal_objective  REAL,
    initial_gap        REAL,
    smoothness         REAL,
    row_smoothness     REAL,
    strong_convexity   REAL,
    least_curvature    REAL,
    greatest_curvature REAL
);
INSERT INTO problems SELECT * FROM old_problems;
DROP TABLE old_problems;

-- Files that differ in their paths, headings or left-out rows can hold one problem, so each
-- experiment keeps how it read the data.
ALTER TABLE problems ADD COLUMN data_notes TEXT NOT NULL DEFAULT '[]'; -- from the same experiment as settings
ALTER TABLE experiment_problems ADD COLUMN settings TEXT NOT NULL DEFAULT '';
ALTER TABLE experiment_problems ADD COLUMN data_notes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE experiment_problems ADD COLUMN feature_names TEXT; -- a JSON array; NULL for those in packed_optima
CREATE INDEX experiment_problems_by_problem ON experiment_problems (problem_id);
UPDATE experiment_problems SET settings = (SELECT settings FROM problems WHERE id = problem_id);

-- An experiment belongs to one grid file. The paths are empty where that is not known.
ALTER TABLE experiments ADD COLUMN grid_name TEXT NOT NULL DEFAULT ''; -- the name that its grid asks for
ALTER TABLE experiments ADD COLUMN path TEXT NOT NULL DEFAULT '';
ALTER TABLE experiments ADD COLUMN relative_path TEXT NOT NULL DEFAULT ''; -- from the database's folder
-- The version of a grid that was still running when an edit replaced it. It lasts as long as its owners.
ALTER TABLE experiments ADD COLUMN superseded INTEGER NOT NULL DEFAULT FALSE;
UPDATE experiments SET grid_name = name WHERE digest NOT NULL;

-- Raised whenever runs are deleted, so that a process can tell that those it saw are still there.
ALTER TABLE changes ADD COLUMN removals INTEGER NOT NULL DEFAULT 0;

-- The version of the arithmetic that computed a run, and 0 for a run from outside.
ALTER TABLE provenance ADD COLUMN numerics INTEGER NOT NULL DEFAULT 0;
UPDATE provenance SET numerics = 1 WHERE kernel != 'mlflow';
