-- Alert rules, channels, silences and replay windows, as versioned JSON. A name starts with its kind.
CREATE TABLE definitions (
    name TEXT NOT NULL PRIMARY KEY,
    definition BYTEA NOT NULL
);

-- A row holds about 60 consecutive points of one series.
CREATE TABLE history (
    chunk TEXT NOT NULL PRIMARY KEY,
    keep_until BIGINT NOT NULL,
    points BYTEA NOT NULL
);
CREATE INDEX history_by_expiry ON history (keep_until);

CREATE TABLE alerts (
    id TEXT NOT NULL PRIMARY KEY,
    cluster_id TEXT NOT NULL,
    ended_at BIGINT,
    keep_until BIGINT NOT NULL,
    episode BYTEA NOT NULL
);
CREATE INDEX alerts_by_end ON alerts (cluster_id, ended_at);

-- Notifications that are still to be sent. Ids give their order.
CREATE TABLE deliveries (
    id TEXT NOT NULL PRIMARY KEY,
    channel TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    keep_until BIGINT NOT NULL,
    notification BYTEA NOT NULL
);
CREATE INDEX deliveries_in_order ON deliveries (channel, id);

-- The last attempt to reach each channel.
CREATE TABLE channel_attempts (
    channel TEXT NOT NULL PRIMARY KEY,
    at BIGINT NOT NULL,
    failure TEXT
);

CREATE INDEX changes_by_sending ON changes (cluster_id, sent_at) WHERE sent_at IS NOT NULL;
