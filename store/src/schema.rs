diesel::table! {
    clusters (id) {
        id -> Text,
        name -> Text,
        revision -> BigInt,
    }
}

diesel::table! {
    users (id) {
        id -> Text,
        name -> Text,
        password_hash -> Text,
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

diesel::joinable!(sessions -> users (user_id));
diesel::allow_tables_to_appear_in_same_query!(sessions, users);
