diesel::table! {
    clusters (id) {
        id -> Text,
        name -> Text,
        revision -> BigInt,
        connection -> Nullable<Binary>,
        policy -> Nullable<Binary>,
    }
}

diesel::table! {
    users (id) {
        id -> Text,
        name -> Text,
        password_hash -> Nullable<Text>,
        profile -> Binary,
    }
}

diesel::table! {
    sessions (token_hash) {
        token_hash -> Binary,
        user_id -> Text,
        expires_at -> BigInt,
    }
}

diesel::table! {
    setup_links (token_hash) {
        token_hash -> Binary,
        expires_at -> BigInt,
    }
}

diesel::table! {
    cursors (handle) {
        handle -> Binary,
        state -> Binary,
        expires_at -> BigInt,
    }
}

diesel::table! {
    changes (id) {
        id -> Text,
        cluster_id -> Text,
        version -> BigInt,
        kind -> Text,
        resource -> Binary,
        state -> Text,
        created_at -> BigInt,
        deadline -> Nullable<BigInt>,
        claim_owner -> Nullable<Text>,
        sent_at -> Nullable<BigInt>,
        revision -> Nullable<BigInt>,
        keep_until -> BigInt,
        head -> Binary,
        plan -> Binary,
    }
}

diesel::table! {
    audit (id) {
        id -> Text,
        cluster_id -> Nullable<Text>,
        at -> BigInt,
        action -> Text,
        outcome -> Text,
        change_id -> Nullable<Text>,
        keep_until -> BigInt,
        entry -> Binary,
    }
}

diesel::table! {
    counters (name) {
        name -> Text,
        value -> BigInt,
    }
}

diesel::table! {
    roles (name) {
        name -> Text,
        definition -> Binary,
    }
}

diesel::table! {
    teams (name) {
        name -> Text,
        definition -> Binary,
    }
}

diesel::table! {
    tokens (id) {
        id -> Text,
        token_hash -> Binary,
        user_id -> Text,
        expires_at -> BigInt,
        definition -> Binary,
    }
}

diesel::table! {
    leases (name) {
        name -> Text,
        owner -> Text,
        expires_at -> BigInt,
    }
}

diesel::table! {
    definitions (name) {
        name -> Text,
        definition -> Binary,
    }
}

diesel::table! {
    history (chunk) {
        chunk -> Text,
        keep_until -> BigInt,
        points -> Binary,
    }
}

diesel::table! {
    alerts (id) {
        id -> Text,
        cluster_id -> Text,
        ended_at -> Nullable<BigInt>,
        keep_until -> BigInt,
        episode -> Binary,
    }
}

diesel::table! {
    deliveries (id) {
        id -> Text,
        channel -> Text,
        attempts -> BigInt,
        due_at -> BigInt,
        keep_until -> BigInt,
        notification -> Binary,
    }
}

diesel::table! {
    channel_attempts (channel) {
        channel -> Text,
        at -> BigInt,
        failure -> Nullable<Text>,
    }
}

diesel::table! {
    checkpoints (id) {
        id -> Text,
        version -> BigInt,
        keep_until -> BigInt,
        state -> Binary,
    }
}

diesel::table! {
    job_controls (change_id) {
        change_id -> Text,
        keep_until -> BigInt,
        control -> Binary,
    }
}

diesel::table! {
    sent_offsets (block) {
        block -> Text,
        origin -> Text,
        keep_until -> BigInt,
        offsets -> Binary,
    }
}

diesel::table! {
    events (id) {
        id -> Text,
        cluster_id -> Text,
        at -> BigInt,
        subject -> Text,
        kind -> Text,
        keep_until -> BigInt,
        event -> Binary,
    }
}

diesel::table! {
    baselines (name) {
        name -> Text,
        cluster_id -> Text,
        keep_until -> BigInt,
        facts -> Binary,
    }
}
