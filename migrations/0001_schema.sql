-- Foreign keys are enforced only while deleting, where they cascade. Times are Unix milliseconds.

-- One row, raised by every transaction, so that a reader can tell cheaply that nothing changed.
CREATE TABLE changes (count INTEGER NOT NULL);
INSERT INTO changes VALUES (0);

CREATE TABLE experiments (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT NOT NULL UNIQUE,
    grid    TEXT NOT NULL DEFAULT '',
    digest  BLOB, -- of the keys of the grid's runs; NULL without a grid
    updated INTEGER NOT NULL
);

CREATE TABLE problems (
    id                 INTEGER PRIMARY KEY,
    key                BLOB NOT NULL UNIQUE,
    name               TEXT NOT NULL, -- the latest that a grid gave it
    settings           TEXT NOT NULL,
    model              TEXT NOT NULL,
    rows               INTEGER NOT NULL,
    features           INTEGER NOT NULL,
    l2                 REAL,
    l1                 REAL,
    data_hash          TEXT NOT NULL,
    notes              TEXT NOT NULL, -- a JSON array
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

CREATE TABLE packed_optima (
    problem_id INTEGER PRIMARY KEY REFERENCES problems ON DELETE CASCADE,
    data       BLOB NOT NULL
);

CREATE TABLE experiment_problems (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    problem_id    INTEGER NOT NULL REFERENCES problems ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    name          TEXT NOT NULL,
    PRIMARY KEY (experiment_id, problem_id)
) WITHOUT ROWID;

-- What runs share when they differ only in eta, beta and seed.
CREATE TABLE setups (
    id         INTEGER PRIMARY KEY,
    problem_id INTEGER REFERENCES problems, -- NULL for a run from outside that names none
    method     TEXT NOT NULL,
    batch      INTEGER NOT NULL, -- 0 where the method lacks it
    settings   TEXT NOT NULL,
    external   INTEGER NOT NULL -- logged from outside, not computed here
);
CREATE INDEX setups_by_content ON setups (problem_id, method, settings);

-- Every run, ended or not.
CREATE TABLE planned_runs (
    id         INTEGER PRIMARY KEY,
    key        BLOB NOT NULL UNIQUE,
    setup_id   INTEGER NOT NULL, -- of setups
    typed_eta  REAL,
    typed_beta REAL,
    eta        REAL,
    eta_scaled REAL,
    beta       REAL,
    seed       INTEGER
);

CREATE TABLE members (
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    run_id        INTEGER NOT NULL, -- of planned_runs; a run is deleted only once it is no member
    PRIMARY KEY (experiment_id, run_id)
) WITHOUT ROWID;

CREATE TABLE provenance (
    id      INTEGER PRIMARY KEY,
    version TEXT NOT NULL,
    kernel  TEXT NOT NULL,
    time    INTEGER NOT NULL
);

-- A run has ended exactly when it has a row here, which commits with its last chunks.
CREATE TABLE summaries (
    run_id                  INTEGER PRIMARY KEY REFERENCES planned_runs ON DELETE CASCADE,
    provenance_id           INTEGER, -- of provenance
    bytes                   INTEGER NOT NULL, -- of its chunks' data, which shows a lost chunk
    outcome                 TEXT NOT NULL,
    iterations              INTEGER NOT NULL,
    passes                  REAL,
    final_objective         REAL,
    final_gap               REAL,
    final_relative_gap      REAL,
    final_squared_distance  REAL,
    final_test_loss         REAL,
    final_test_error        REAL,
    iterations_to_tolerance INTEGER,
    passes_to_tolerance     REAL,
    rate                    REAL
);

-- The chunks of one run and metric do not overlap. Package chunk gives their encoding.
CREATE TABLE chunks (
    id              INTEGER PRIMARY KEY,
    run_id          INTEGER NOT NULL REFERENCES planned_runs ON DELETE CASCADE,
    metric          TEXT NOT NULL,
    first_iteration INTEGER NOT NULL,
    last_iteration  INTEGER NOT NULL,
    outline         BLOB, -- of a long chunk: its ends, minimum and maximum, encoded like data
    data            BLOB NOT NULL
);
CREATE UNIQUE INDEX chunks_by_run ON chunks (run_id, first_iteration, metric);

CREATE TABLE checkpoints (
    run_id    INTEGER PRIMARY KEY REFERENCES planned_runs ON DELETE CASCADE,
    iteration INTEGER NOT NULL,
    bytes     INTEGER NOT NULL, -- of the chunks' data up to here
    state     BLOB NOT NULL
);

-- The processes that compute runs. One is alive while it locks the file DATABASE-owner-ID.
CREATE TABLE owners (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    experiment_id INTEGER NOT NULL
);

CREATE TABLE claims (
    run_id   INTEGER PRIMARY KEY,
    owner_id INTEGER NOT NULL
);

-- What MLflow clients send, as they sent it. A run's result is made of this when it ends, and is
-- stored under the same key in the tables above.
CREATE TABLE outside_runs (
    id            INTEGER PRIMARY KEY,
    key           BLOB NOT NULL UNIQUE,
    experiment_id INTEGER NOT NULL REFERENCES experiments ON DELETE CASCADE,
    problem       BLOB, -- the key of the problem that its parameters name
    user          TEXT NOT NULL,
    status        TEXT NOT NULL,
    started       INTEGER NOT NULL,
    ended         INTEGER NOT NULL DEFAULT 0,
    deleted       INTEGER NOT NULL DEFAULT FALSE
);
CREATE INDEX outside_runs_by_experiment ON outside_runs (experiment_id);

CREATE TABLE outside_labels (
    run_id INTEGER NOT NULL REFERENCES outside_runs ON DELETE CASCADE,
    tag    INTEGER NOT NULL, -- else a parameter
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (run_id, tag, name)
) WITHOUT ROWID;

CREATE TABLE outside_series (
    id     INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES outside_runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    UNIQUE (run_id, name)
);

-- The whole row is the key, so that a repeated write is stored once.
CREATE TABLE outside_values (
    series_id INTEGER NOT NULL REFERENCES outside_series ON DELETE CASCADE,
    step      INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    bits      INTEGER NOT NULL, -- of the float64
    PRIMARY KEY (series_id, step, time, bits)
) WITHOUT ROWID;

-- An experiment also shows the outside runs of other experiments on its problems, without holding them.
CREATE VIEW guests AS
SELECT e.experiment_id, r.id AS run_id
FROM (SELECT 1 FROM setups WHERE external LIMIT 1) -- spares the search in most databases
CROSS JOIN planned_runs r
CROSS JOIN setups u ON u.id = r.setup_id
CROSS JOIN experiment_problems e ON e.problem_id = u.problem_id
WHERE u.external AND (
    SELECT min(x.id != e.experiment_id) FROM experiments x CROSS JOIN members m ON m.experiment_id = x.id AND m.run_id = r.id);

CREATE VIEW experiment_runs AS
SELECT experiment_id, run_id FROM members JOIN summaries USING (run_id)
UNION ALL SELECT experiment_id, run_id FROM guests;

CREATE VIEW runs AS
SELECT r.id, lower(hex(r.key)) AS key, u.problem_id, p.name AS problem, u.method,
       r.eta, r.eta_scaled, r.beta, nullif(u.batch, 0) AS batch, r.seed, u.settings,
       s.outcome, s.iterations, s.passes, s.final_objective, s.final_gap, s.final_relative_gap,
       s.final_squared_distance, s.final_test_loss, s.final_test_error,
       s.iterations_to_tolerance, s.passes_to_tolerance, s.rate, r.typed_eta, r.typed_beta
FROM planned_runs r
JOIN summaries s ON s.run_id = r.id
JOIN setups u ON u.id = r.setup_id
LEFT JOIN problems p ON p.id = u.problem_id;
