-- Every run from outside is now a row of planned_runs and summaries, ended or not. Those rows, its chunks and its
-- series_summaries all follow from its log, which is in the outside_ tables. A step in Go fills in what is new.

ALTER TABLE outside_runs ADD COLUMN run_id INTEGER; -- of planned_runs; NULL until it is first shown
ALTER TABLE outside_runs ADD COLUMN parent BLOB; -- the key of the run that it is nested in
ALTER TABLE outside_runs ADD COLUMN tolerance REAL NOT NULL DEFAULT 0; -- of its problem's grid
ALTER TABLE outside_runs ADD COLUMN heard INTEGER NOT NULL DEFAULT 0; -- the time of its latest write
ALTER TABLE outside_runs ADD COLUMN stale INTEGER NOT NULL DEFAULT TRUE; -- what follows from its log is behind
ALTER TABLE outside_runs ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0; -- of its batches
-- A finished run's own outcome and the name of its problem, where it has no gap and so is judged beside its sweep.
ALTER TABLE outside_runs ADD COLUMN own_outcome TEXT;
ALTER TABLE outside_runs ADD COLUMN sweep TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX outside_runs_by_run ON outside_runs (run_id);
CREATE INDEX outside_runs_by_parent ON outside_runs (parent) WHERE parent NOT NULL;
CREATE INDEX stale_outside_runs ON outside_runs (id) WHERE stale;
CREATE INDEX unfinished_outside_runs ON outside_runs (experiment_id) WHERE status != 'FINISHED';

-- The latest value of each series.
ALTER TABLE outside_series ADD COLUMN step INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outside_series ADD COLUMN time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outside_series ADD COLUMN bits INTEGER NOT NULL DEFAULT 0; -- of the float64

-- Values in the order of their arrival. This takes the place of outside_values, which the step in Go drops.
CREATE TABLE outside_batches (
    id     INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES outside_runs ON DELETE CASCADE,
    series TEXT NOT NULL,
    data   BLOB NOT NULL -- the step, time and bits of each value, as little-endian 64-bit integers
);
CREATE INDEX outside_batches_by_run ON outside_batches (run_id, series);

-- Of runs from outside only; see record.SeriesSummary.
CREATE TABLE series_summaries (
    run_id       INTEGER NOT NULL REFERENCES planned_runs ON DELETE CASCADE,
    name         TEXT NOT NULL,
    count        INTEGER NOT NULL,
    first        REAL,
    first_step   INTEGER NOT NULL,
    last         REAL,
    last_step    INTEGER NOT NULL,
    lowest       REAL,
    lowest_step  INTEGER,
    highest      REAL,
    highest_step INTEGER,
    rises        INTEGER NOT NULL,
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

-- The series that decides among an experiment's runs from outside, or '' if none can.
ALTER TABLE experiments ADD COLUMN metric TEXT NOT NULL DEFAULT '';
ALTER TABLE experiments ADD COLUMN highest INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE experiments ADD COLUMN stale INTEGER NOT NULL DEFAULT FALSE; -- its runs have changed since it was judged
ALTER TABLE experiments ADD COLUMN deleted INTEGER NOT NULL DEFAULT FALSE; -- by a client, which can restore it

CREATE TABLE experiment_tags (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    name          TEXT NOT NULL,
    value         TEXT NOT NULL,
    PRIMARY KEY (experiment_id, name)
) WITHOUT ROWID;

-- MLflow's logged models, which are kept so that their client can read them back.
CREATE TABLE outside_models (
    id            TEXT PRIMARY KEY,
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    run           TEXT NOT NULL, -- the key of the run that made it, in hex, or ''
    model         TEXT NOT NULL -- an outside.Model, as JSON
) WITHOUT ROWID;
CREATE INDEX outside_models_by_run ON outside_models (run);
CREATE INDEX outside_models_by_experiment ON outside_models (experiment_id);

-- The data sets and models that a run has used or made.
CREATE TABLE outside_links (
    run_id INTEGER NOT NULL REFERENCES outside_runs ON DELETE CASCADE,
    kind   TEXT NOT NULL,
    link   TEXT NOT NULL, -- MLflow's message, as JSON
    PRIMARY KEY (run_id, kind, link)
) WITHOUT ROWID;

CREATE TABLE outside_files (
    owner         TEXT NOT NULL, -- a run's key in hex, or a model's id
    path          TEXT NOT NULL,
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    bytes         INTEGER NOT NULL,
    sha256        TEXT NOT NULL, -- the file's name in the folder DATABASE-artifacts
    stored        INTEGER NOT NULL,
    PRIMARY KEY (owner, path)
) WITHOUT ROWID;
CREATE INDEX outside_files_by_experiment ON outside_files (experiment_id);
CREATE INDEX outside_files_by_content ON outside_files (sha256);

-- A run that has been silent for 30 minutes, along with those nested in it, is abandoned until it writes again.
CREATE VIEW logged_runs AS
SELECT o.run_id, o.experiment_id,
       (SELECT value FROM outside_labels l WHERE l.run_id = o.id AND tag = TRUE AND name = 'mlflow.runName') AS name,
       CASE WHEN o.status NOT IN ('RUNNING', 'SCHEDULED') THEN lower(o.status)
            WHEN max(o.heard, coalesce((SELECT max(c.heard) FROM outside_runs c WHERE c.parent = o.key), 0)) / 1000
                 < CAST(strftime('%s', 'now') AS INTEGER) - 30 * 60 THEN 'abandoned'
            ELSE 'running' END AS status,
       o.user, nullif(o.started, 0) AS started, nullif(o.ended, 0) AS ended, o.heard,
       (SELECT p.run_id FROM outside_runs p WHERE p.key = o.parent AND NOT p.deleted) AS parent_id
FROM outside_runs o JOIN summaries s ON s.run_id = o.run_id;

CREATE VIEW params AS
SELECT o.run_id, l.name, l.value
FROM outside_runs o JOIN summaries s ON s.run_id = o.run_id JOIN outside_labels l ON l.run_id = o.id AND tag = FALSE;

CREATE VIEW tags AS
SELECT o.run_id, l.name, l.value
FROM outside_runs o JOIN summaries s ON s.run_id = o.run_id JOIN outside_labels l ON l.run_id = o.id AND tag = TRUE;

-- A model's files count as those of the run that made it.
CREATE VIEW artifacts AS
SELECT o.run_id, f.path, f.bytes, f.sha256
FROM outside_runs o JOIN summaries s ON s.run_id = o.run_id CROSS JOIN outside_files f ON f.owner = lower(hex(o.key))
UNION ALL
SELECT o.run_id, json_extract(m.model, '$.name') || '/' || m.id || '/' || f.path AS whole_path, f.bytes, f.sha256
FROM outside_runs o JOIN summaries s ON s.run_id = o.run_id
CROSS JOIN outside_models m ON m.run = lower(hex(o.key)) CROSS JOIN outside_files f ON f.owner = m.id
WHERE NOT EXISTS (SELECT 1 FROM outside_files own WHERE own.owner = m.run AND own.path = whole_path);

DROP VIEW ended_runs;
CREATE VIEW ended_runs AS
SELECT r.id, lower(hex(r.key)) AS key, u.problem_id, p.name AS problem, u.method,
       r.eta, r.eta_scaled, r.beta, nullif(u.batch, 0) AS batch, r.seed, u.settings,
       iif(s.outcome = 'running', (SELECT status FROM logged_runs l WHERE l.run_id = r.id), s.outcome) AS outcome,
       s.iterations, s.passes, s.final_objective, s.final_gap, s.final_relative_gap,
       s.final_squared_distance, s.final_test_loss, s.final_test_error,
       s.iterations_to_tolerance, s.passes_to_tolerance, s.rate, r.typed_eta, r.typed_beta,
       s.iterations_to_settle, s.passes_to_settle, u.method_id,
       iif(p.optimum_case = 'unknown', s.initial_gap, p.initial_gap) AS initial_gap
FROM planned_runs r
JOIN summaries s ON s.run_id = r.id
JOIN setups u ON u.id = r.setup_id
LEFT JOIN problems p ON p.id = u.problem_id;
