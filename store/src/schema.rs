diesel::table! {
    clusters (id) {
        id -> Text,
        name -> Text,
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

diesel::joinable!(sessions -> users (user_id));
diesel::allow_tables_to_appear_in_same_query!(sessions, users);
