-- `head`, `plan` and `entry` are versioned JSON. They are bytes because a group's name may hold NUL.
CREATE TABLE changes (
    id TEXT NOT NULL PRIMARY KEY,
    cluster_id TEXT NOT NULL REFERENCES clusters (id),
    version BIGINT NOT NULL,
    kind TEXT NOT NULL,
    resource BYTEA NOT NULL,
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    deadline BIGINT,
    claim_owner TEXT,
    sent_at BIGINT,
    revision BIGINT,
    keep_until BIGINT NOT NULL,
    head BYTEA NOT NULL,
    plan BYTEA NOT NULL
);

CREATE UNIQUE INDEX changes_one_at_a_time ON changes (cluster_id, resource) WHERE state = 'applying';
CREATE INDEX changes_open ON changes (cluster_id, deadline, state) WHERE deadline IS NOT NULL;
CREATE INDEX changes_sent ON changes (cluster_id, resource, sent_at) WHERE sent_at IS NOT NULL;
CREATE INDEX changes_by_revision ON changes (cluster_id, revision) WHERE revision IS NOT NULL;
CREATE INDEX changes_by_age ON changes (cluster_id, created_at, id);
CREATE INDEX changes_by_expiry ON changes (keep_until);

CREATE TABLE audit (
    id TEXT NOT NULL PRIMARY KEY,
    cluster_id TEXT REFERENCES clusters (id),
    at BIGINT NOT NULL,
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    change_id TEXT,
    keep_until BIGINT NOT NULL,
    entry BYTEA NOT NULL
);

CREATE INDEX audit_by_age ON audit (cluster_id, at, id);
CREATE INDEX audit_by_change ON audit (change_id);
CREATE INDEX audit_by_expiry ON audit (keep_until);
