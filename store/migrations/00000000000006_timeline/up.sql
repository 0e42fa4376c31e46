-- What Weir has seen change in a cluster. `subject` is a digest of the one topic or group that it concerns, or empty.
CREATE TABLE events (
    id TEXT NOT NULL PRIMARY KEY,
    cluster_id TEXT NOT NULL,
    at BIGINT NOT NULL,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    keep_until BIGINT NOT NULL,
    event BYTEA NOT NULL
);
CREATE INDEX events_by_age ON events (cluster_id, at, id);
CREATE INDEX events_by_subject ON events (cluster_id, subject, at, id);
CREATE INDEX events_by_expiry ON events (keep_until);

-- A cluster as Weir last saw it, in parts, so that what changes while Weir is down is noticed afterwards.
CREATE TABLE baselines (
    name TEXT NOT NULL PRIMARY KEY,
    cluster_id TEXT NOT NULL,
    keep_until BIGINT NOT NULL,
    facts BYTEA NOT NULL
);
