-- Written in the SQL that SQLite and PostgreSQL share. Times are milliseconds since 1970.

CREATE TABLE clusters (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    revision BIGINT NOT NULL DEFAULT 0,
    connection BYTEA,
    policy BYTEA
);

CREATE TABLE users (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    profile BYTEA NOT NULL
);

CREATE TABLE sessions (
    token_hash BYTEA NOT NULL PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

CREATE TABLE setup_links (
    token_hash BYTEA NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE cursors (
    handle BYTEA NOT NULL PRIMARY KEY,
    state BYTEA NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX cursors_by_expiry ON cursors (expires_at);
