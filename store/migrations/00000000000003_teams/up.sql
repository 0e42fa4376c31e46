-- Definitions, profiles, connections and policies are versioned JSON.

CREATE TABLE counters (
    name TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
);

INSERT INTO counters (name, value) VALUES ('directory', 0);

CREATE TABLE roles (
    name TEXT NOT NULL PRIMARY KEY,
    definition BYTEA NOT NULL
);

CREATE TABLE teams (
    name TEXT NOT NULL PRIMARY KEY,
    definition BYTEA NOT NULL
);

CREATE TABLE tokens (
    id TEXT NOT NULL PRIMARY KEY,
    token_hash BYTEA NOT NULL UNIQUE,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL,
    definition BYTEA NOT NULL
);

CREATE TABLE leases (
    name TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX audit_of_all_by_age ON audit (at, id);
CREATE INDEX changes_held ON changes (created_at, id) WHERE state = 'held';
