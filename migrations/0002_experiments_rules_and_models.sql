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

-- How well the optimum is known; see record.Solution. Format 1 knew only whether it was certified.
ALTER TABLE problems ADD COLUMN gap_bound REAL;
ALTER TABLE problems ADD COLUMN gap_rounding REAL;
UPDATE problems SET gap_bound = iif(certified, 0, 9e999);

-- The fused penalty and its graph.
ALTER TABLE problems ADD COLUMN fused REAL NOT NULL DEFAULT 0;
ALTER TABLE problems ADD COLUMN edges INTEGER NOT NULL DEFAULT 0;
ALTER TABLE problems ADD COLUMN graph_hash TEXT NOT NULL DEFAULT '';

-- A run converges when it settles. A step in Go works these and the outcome out from the stored gaps.
ALTER TABLE summaries ADD COLUMN iterations_to_settle INTEGER;
ALTER TABLE summaries ADD COLUMN passes_to_settle REAL;

-- A network has no known optimum, and each of its runs has its own start. Both are 0 for other problems.
ALTER TABLE problems ADD COLUMN constant_gap REAL DEFAULT 0;
ALTER TABLE summaries ADD COLUMN initial_gap REAL DEFAULT 0;

-- The runs on fresh seeds that confirm an experiment's answer.
CREATE TABLE confirming (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    run_id        INTEGER NOT NULL, -- of planned_runs, like a member's
    stage         TEXT NOT NULL,
    PRIMARY KEY (experiment_id, run_id)
) WITHOUT ROWID;

-- The runs that were made for that. They stay out of the view runs, even once no experiment needs them.
CREATE TABLE off_grid (run_id INTEGER PRIMARY KEY REFERENCES planned_runs ON DELETE CASCADE);

-- The rule of each run, in its latest wording. Runs from outside and of format 1 have none.
CREATE TABLE methods (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,
    revision TEXT NOT NULL, -- see record.Rule
    text     TEXT NOT NULL,
    logs     INTEGER NOT NULL, -- it has metrics of its own
    updated  INTEGER NOT NULL,
    UNIQUE (name, revision)
);
ALTER TABLE setups ADD COLUMN method_id INTEGER; -- of methods

CREATE VIEW ended_runs AS
SELECT r.id, lower(hex(r.key)) AS key, u.problem_id, p.name AS problem, u.method,
       r.eta, r.eta_scaled, r.beta, nullif(u.batch, 0) AS batch, r.seed, u.settings,
       s.outcome, s.iterations, s.passes, s.final_objective, s.final_gap, s.final_relative_gap,
       s.final_squared_distance, s.final_test_loss, s.final_test_error,
       s.iterations_to_tolerance, s.passes_to_tolerance, s.rate, r.typed_eta, r.typed_beta,
       s.iterations_to_settle, s.passes_to_settle, u.method_id,
       iif(p.optimum_case = 'unknown', s.initial_gap, p.initial_gap) AS initial_gap
FROM planned_runs r
JOIN summaries s ON s.run_id = r.id
JOIN setups u ON u.id = r.setup_id
LEFT JOIN problems p ON p.id = u.problem_id;

DROP VIEW runs;
CREATE VIEW runs AS
SELECT * FROM ended_runs r
WHERE r.id NOT IN (SELECT run_id FROM off_grid)
   OR EXISTS (SELECT 1 FROM experiments e CROSS JOIN members m ON m.experiment_id = e.id AND m.run_id = r.id);

CREATE VIEW confirmations AS
SELECT c.experiment_id, c.stage, r.* FROM confirming c JOIN ended_runs r ON r.id = c.run_id;
