-- How far a job or the restore of a file has come. A job's id is that of its change.
CREATE TABLE checkpoints (
    id TEXT NOT NULL PRIMARY KEY,
    version BIGINT NOT NULL,
    keep_until BIGINT NOT NULL,
    state BYTEA NOT NULL
);

-- What people have asked of a running job: a pause, a throttle or its end.
CREATE TABLE job_controls (
    change_id TEXT NOT NULL PRIMARY KEY,
    keep_until BIGINT NOT NULL,
    control BYTEA NOT NULL
);

-- Which records have been published again, and where to. A row holds one block of a partition's offsets.
CREATE TABLE sent_offsets (
    block TEXT NOT NULL PRIMARY KEY,
    origin TEXT NOT NULL,
    keep_until BIGINT NOT NULL,
    offsets BYTEA NOT NULL
);
CREATE INDEX sent_offsets_by_origin ON sent_offsets (origin);
