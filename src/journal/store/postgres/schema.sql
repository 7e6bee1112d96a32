-- Copies that start together take turns. Locks of two numbers are apart from the owners' own.
SELECT pg_advisory_xact_lock(1920298606, 1);

CREATE TABLE IF NOT EXISTS runner_runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    -- The machine and the folder of its last writer.
    origin text NOT NULL,
    -- What the copies of a server find the run by.
    team text,
    topic text,
    -- An A2A task, which is pending until it has ended or waits for its caller.
    is_task boolean NOT NULL,
    is_pending boolean NOT NULL DEFAULT false,
    is_to_be_cancelled boolean NOT NULL DEFAULT false,
    -- The process that writes the run, for as long as it holds the advisory lock of this number.
    owner bigint,
    -- Drawn anew by each writer, so that an earlier one can add nothing.
    claim bigint NOT NULL,
    line_count bigint NOT NULL DEFAULT 0,
    bytes bigint NOT NULL DEFAULT 0,
    opened timestamptz NOT NULL DEFAULT now(),
    written timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX IF NOT EXISTS runner_runs_opened ON runner_runs (opened);
CREATE INDEX IF NOT EXISTS runner_runs_origin ON runner_runs (origin, opened);
CREATE INDEX IF NOT EXISTS runner_runs_topic ON runner_runs (topic) WHERE topic IS NOT NULL;
CREATE INDEX IF NOT EXISTS runner_runs_pending ON runner_runs (team, id) WHERE is_pending;

CREATE TABLE IF NOT EXISTS runner_lines (
    run bigint REFERENCES runner_runs ON DELETE CASCADE,
    number bigint,
    -- As a file would hold it, whatever the database's encoding.
    line bytea NOT NULL,
    PRIMARY KEY (run, number)
);

CREATE TABLE IF NOT EXISTS runner_schema (version integer PRIMARY KEY);
INSERT INTO runner_schema VALUES (1) ON CONFLICT DO NOTHING;
