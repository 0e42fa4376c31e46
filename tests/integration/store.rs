//! The store's own tests, each run on SQLite and on PostgreSQL.

use diesel::Connection;
use diesel::connection::SimpleConnection;
use weir_store::{
    Alongside, AuditFilter, AuditRow, ChangeRow, ClusterRow, Edit, Edited, Error, Location, Position, Store,
    Updated, UserRow,
};

use crate::open_sqlite;

macro_rules! on_both_databases {
    ($($test:ident),*) => {
        mod sqlite {$(
            #[test]
            fn $test() {
                let dir = tempfile::tempdir().unwrap();
                super::$test(&super::Location::Sqlite(dir.path().join("weir.db")));
            }
        )*}
        mod postgres {$(
            #[test]
            fn $test() {
                super::$test(&super::Location::Postgres(crate::new_postgres_database()));
            }
        )*}
    };
}

on_both_databases!(
    of_instances_that_start_and_edit_together_one_wins,
    a_refused_edit_leaves_nothing_and_a_link_works_once,
    a_lease_has_one_holder_until_it_runs_out,
    expired_rows_are_not_found_and_then_pruned,
    a_newer_database_is_refused,
    an_alert_round_is_written_once_and_its_deliveries_are_claimed_in_order,
    a_timeline_round_is_written_once_and_expires,
    one_of_several_claims_wins_and_holds_the_resource,
    an_ending_is_written_with_its_audit_entry_and_revision,
    changes_come_due_and_are_listed_newest_first,
    the_audit_is_filtered_and_outlives_its_changes
);

fn at_once<T: Send>(work: impl Fn(u8) -> T + Sync) -> Vec<T> {
    let work = &work;
    std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|index| scope.spawn(move || work(index))).map(|thread| thread.join().unwrap()).into()
    })
}

fn edit(store: &Store, edits: &[Edit]) -> Edited {
    store.edit_definitions(store.definitions_generation().unwrap(), edits, None, |_| true).unwrap()
}

fn user(id: &str) -> Edit {
    Edit::PutUser(UserRow { id: id.into(), name: id.into(), password_hash: None, profile: b"\0".into() })
}

/// Lists it, and gives its id.
fn cluster_id(store: &Store, name: &str) -> String {
    edit(
        store,
        &[Edit::PutCluster(ClusterRow {
            id: name.into(),
            name: name.into(),
            connection: None,
            policy: None,
        })],
    );
    name.to_owned()
}

fn of_instances_that_start_and_edit_together_one_wins(location: &Location) {
    let edited = at_once(|index| {
        Store::open(location)
            .unwrap()
            .edit_definitions(0, &[user(&index.to_string())], None, |_| true)
            .unwrap()
    });
    let rows = Store::open(location).unwrap().definitions().unwrap();
    assert_eq!(edited.iter().filter(|edited| **edited == Edited::Overtaken).count(), 3);
    assert_eq!((rows.generation, rows.users.len()), (1, 1));
}

fn a_refused_edit_leaves_nothing_and_a_link_works_once(location: &Location) {
    let store = Store::open(location).unwrap();
    (0..2).for_each(|index| store.add_setup_link(&[index], 100).unwrap());
    let redeem = |link, now| edit(&store, &[user("admin"), Edit::SpendSetupLink(vec![link], now)]);
    assert_eq!(redeem(0, 100), Edited::Refused);
    assert_eq!(
        store.edit_definitions(0, &[user("ada")], None, |after| after.users.is_empty()).unwrap(),
        Edited::Refused
    );
    assert!(store.definitions().unwrap().users.is_empty() && store.definitions_generation().unwrap() == 0);
    assert_eq!(
        [redeem(0, 99), redeem(0, 99), redeem(1, 99)],
        [Edited::Done, Edited::Refused, Edited::Refused]
    );
}

fn a_lease_has_one_holder_until_it_runs_out(location: &Location) {
    let store = Store::open(location).unwrap();
    let held = at_once(|index| store.hold_lease("work", &index.to_string(), 0, 100).unwrap());
    assert_eq!(held.iter().filter(|is_held| **is_held).count(), 1);
    let holder = held.iter().position(|is_held| *is_held).unwrap().to_string();
    let hold = |owner: &str, now| store.hold_lease("work", owner, now, now + 100).unwrap();
    assert_eq!(
        [hold(&holder, 50), hold("next", 149), hold("next", 150), hold(&holder, 151)],
        [true, false, true, false]
    );
    store.release_leases("next").unwrap();
    assert!(hold(&holder, 152));
}

fn expired_rows_are_not_found_and_then_pruned(location: &Location) {
    let store = Store::open(location).unwrap();
    edit(&store, &[user("admin")]);
    store.add_session(b"\0\xff", "admin", 100).unwrap();
    // Digits, which SQLite would turn into a number if they were not stored as bytes.
    store.save_cursor(b"007", b"\0state", 50).unwrap();
    store.save_cursor(b"007", b"\0state", 200).unwrap();

    assert!(
        store.find_session(b"\0\xff", 99).unwrap() == Some("admin".into())
            && store.find_session(b"\0\xff", 100).unwrap().is_none()
    );
    assert_eq!(
        [(&b"007"[..], 199), (b"007", 200), (b"7", 0)]
            .map(|(handle, now)| store.find_cursor(handle, now).unwrap()),
        [Some(b"\0state".to_vec()), None, None]
    );
    assert_eq!([99, 100, 200].map(|now| store.prune(now).unwrap()), [0, 1, 1]);
}

fn a_timeline_round_is_written_once_and_expires(location: &Location) {
    let store = Store::open(location).unwrap();
    let written = at_once(|index| {
        let event = weir_store::EventRow {
            id: index.to_string(),
            cluster_id: "c".into(),
            at: 10,
            subject: String::new(),
            kind: "gap".into(),
            keep_until: 100,
            event: vec![index],
        };
        let round = weir_store::TimelineRound {
            events: vec![event],
            baselines: vec![("part", vec![index])],
            keep_baselines_until: 200,
            renews_baselines: false,
        };
        store.write_timeline_round("c", 0, &round).unwrap()
    });
    assert_eq!(written.iter().filter(|is_written| **is_written).count(), 1);
    let events = store.list_events("c", &Default::default(), &Position::before(11), 10).unwrap();
    assert_eq!(
        Vec::from_iter(events.into_iter().map(|row| row.event)),
        [store.find_baseline("c", "part").unwrap().unwrap()]
    );
    assert_eq!([99, 100, 200].map(|now| store.prune(now).unwrap()), [0, 1, 1]);
}

fn a_newer_database_is_refused(location: &Location) {
    Store::open(location).unwrap();
    let from_the_future = "INSERT INTO __diesel_schema_migrations (version) VALUES ('99999999999999')";
    match location {
        Location::Sqlite(path) => open_sqlite(path).batch_execute(from_the_future),
        Location::Postgres(url) => {
            diesel::PgConnection::establish(url).unwrap().batch_execute(from_the_future)
        }
    }
    .unwrap();
    assert!(matches!(Store::open(location), Err(Error::Newer(version)) if version == "99999999999999"));
}

fn with_cluster(location: &Location) -> (Store, String) {
    let store = Store::open(location).unwrap();
    let cluster = cluster_id(&store, "production");
    (store, cluster)
}

/// Its head and plan are its id, behind a NUL.
fn add_preview(store: &Store, cluster: &str, id: &str, created_at: i64) -> ChangeRow {
    let row = ChangeRow {
        id: id.into(),
        cluster_id: cluster.into(),
        version: 0,
        kind: "offset_reset".into(),
        // Digits, which SQLite would turn into a number if they were not stored as bytes.
        resource: b"007".into(),
        state: "previewed".into(),
        created_at,
        deadline: Some(created_at + 100),
        claim_owner: None,
        sent_at: None,
        keep_until: 1000,
        head: format!("\0{id}").into(),
    };
    store.add_change(&row, &row.head).unwrap();
    row
}

fn audit_row(cluster: &str, id: &str, at: i64, outcome: &str) -> AuditRow {
    AuditRow {
        id: id.into(),
        cluster_id: Some(cluster.into()),
        at,
        action: "offset_reset".into(),
        outcome: outcome.into(),
        change_id: Some(format!("change-{at}")),
        keep_until: 2000,
        entry: b"\0\xff".into(),
    }
}

fn one_of_several_claims_wins_and_holds_the_resource(location: &Location) {
    let (store, cluster) = with_cluster(location);
    let [first, second] = ["a", "b"].map(|id| add_preview(&store, &cluster, id, 0));
    let claim = |row: &ChangeRow, owner: &str| {
        let claimed = ChangeRow { state: "applying".into(), claim_owner: Some(owner.into()), ..row.clone() };
        let audit = Some(audit_row(&cluster, owner, 0, "applying"));
        store.update_change(&claimed, &Alongside { audit, ..Alongside::default() }).unwrap()
    };
    let claims = at_once(|index| claim(&first, &index.to_string()));
    let count = |wanted| claims.iter().filter(|claim| **claim == wanted).count();
    assert_eq!((count(Updated::Done), count(Updated::Overtaken)), (1, 3));
    assert_eq!(claim(&second, "late"), Updated::ResourceBusy);
    let elsewhere = add_preview(&store, &cluster_id(&store, "staging"), "c", 0);
    let elsewhere = ChangeRow { state: "applying".into(), ..elsewhere };
    assert_eq!(store.update_change(&elsewhere, &Alongside::default()).unwrap(), Updated::Done);

    let read = || store.find_change(&cluster, "a").unwrap().unwrap().0;
    let owner = read().claim_owner.unwrap();
    let audited =
        store.list_audit_entries(Some(&cluster), &AuditFilter::default(), &Position::before(1), 9).unwrap();
    assert_eq!(audited, [audit_row(&cluster, &owner, 0, "applying")], "the losers wrote nothing");
    store.renew_claim("a", &owner, 500).unwrap();
    store.renew_claim("a", "a stranger", 900).unwrap();
    assert_eq!((read().deadline, read().version), (Some(500), 1));

    let ended = ChangeRow { state: "applied".into(), claim_owner: None, deadline: None, ..read() };
    assert_eq!(store.update_change(&ended, &Alongside::default()).unwrap(), Updated::Done);
    store.renew_claim("a", &owner, 900).unwrap();
    assert_eq!(read(), ChangeRow { version: 2, ..ended });
    assert_eq!(claim(&second, "late"), Updated::Done);
}

fn an_ending_is_written_with_its_audit_entry_and_revision(location: &Location) {
    let (store, cluster) = with_cluster(location);
    let rows = ["a", "b", "c", "d", "unsent"].map(|id| add_preview(&store, &cluster, id, 0));
    store.add_audit_entry(&audit_row(&cluster, "a", 0, "applying")).unwrap();
    let endings = at_once(|index| {
        let row = &rows[usize::from(index)];
        let ended = ChangeRow { state: "applied".into(), sent_at: Some(index.into()), ..row.clone() };
        let audit = Some(audit_row(&cluster, &row.id, 0, "applied"));
        store
            .update_change(
                &ended,
                &Alongside { plan: Some(vec![index]), audit, raises_revision: true, send: Vec::new() },
            )
            .unwrap()
    });
    assert_eq!((endings, store.revision(&cluster).unwrap()), (vec![Updated::Done; 4], 4));
    assert_eq!([0, 3, 4].map(|seen| store.heads_since(&cluster, seen).unwrap().len()), [4, 1, 0]);
    assert_eq!(store.sent_plans(&cluster, b"007", 3).unwrap(), [[3], [2], [1]]);
    assert!(store.sent_plans(&cluster, b"7", 3).unwrap().is_empty());
    assert_eq!(store.find_audit_entry("a").unwrap(), Some(audit_row(&cluster, "a", 0, "applied")));

    let staging = cluster_id(&store, "staging");
    assert_eq!(store.revision(&staging).unwrap(), 0);
    for (cluster, id) in [(&staging, "a"), (&cluster, "a\0")] {
        assert_eq!(store.find_change(cluster, id).unwrap(), None);
    }
}

fn changes_come_due_and_are_listed_newest_first(location: &Location) {
    let (store, cluster) = with_cluster(location);
    let [a, _, _, d] =
        [("a", 10), ("b", 20), ("c", 20), ("d", 30)].map(|(id, at)| add_preview(&store, &cluster, id, at));
    add_preview(&store, &cluster_id(&store, "staging"), "e", 20);
    assert_eq!(store.find_change(&cluster, "a").unwrap(), Some((a.clone(), b"\0a".to_vec())));
    assert_eq!(store.due_changes(&cluster, "scheduled", 110).unwrap(), ["a"]);
    for row in [
        ChangeRow { state: "expired".into(), deadline: None, ..a },
        ChangeRow { state: "scheduled".into(), ..d },
    ] {
        store.update_change(&row, &Alongside::default()).unwrap();
    }
    assert_eq!(store.due_changes(&cluster, "scheduled", 110).unwrap(), ["d"]);
    assert_eq!(
        store.find_change(&cluster, "a").unwrap().unwrap().1,
        b"\0a",
        "the plan stays unless one is given"
    );

    let list = |states: &[&str], before: Position, limit| -> String {
        store.list_changes(&cluster, states, &before, limit).unwrap().into_iter().map(|row| row.id).collect()
    };
    let all = ["previewed", "scheduled", "expired"];
    assert_eq!(list(&all, Position::before(i64::MAX), 2), "dc");
    assert_eq!(list(&all, Position { at: 20, id: "c".into() }, 9), "ba");
    assert_eq!(list(&["previewed"], Position::before(i64::MAX), 9), "cb");
}

fn the_audit_is_filtered_and_outlives_its_changes(location: &Location) {
    let (store, cluster) = with_cluster(location);
    for (id, at, outcome) in [("a", 10, "stale"), ("b", 20, "applied"), ("c", 20, "stale")] {
        store.add_audit_entry(&audit_row(&cluster, id, at, outcome)).unwrap();
    }
    store
        .add_audit_entry(&AuditRow { action: "purge".into(), ..audit_row(&cluster, "d", 30, "applied") })
        .unwrap();
    store.add_audit_entry(&audit_row(&cluster_id(&store, "staging"), "e", 20, "applied")).unwrap();
    let list = |filter: AuditFilter, before: Position| -> String {
        store
            .list_audit_entries(Some(&cluster), &filter, &before, 9)
            .unwrap()
            .into_iter()
            .map(|row| row.id)
            .collect()
    };
    let any = AuditFilter::default;
    for (filter, expected) in [
        (any(), "dcba"),
        (AuditFilter { since: Some(20), ..any() }, "dcb"),
        (AuditFilter { action: Some("purge".into()), ..any() }, "d"),
        (AuditFilter { outcome: Some("stale".into()), change_id: Some("change-20".into()), ..any() }, "c"),
        (AuditFilter { action: Some("purge\0".into()), ..any() }, ""),
    ] {
        assert_eq!(list(filter, Position::before(i64::MAX)), expected);
    }
    assert_eq!(list(any(), Position::before(20)), "a");
    assert_eq!(list(any(), Position { at: 20, id: "c".into() }), "ba");

    add_preview(&store, &cluster, "change-10", 10);
    assert_eq!([999, 1000, 1999, 2000].map(|now| store.prune(now).unwrap()), [0, 1, 0, 5]);
}

fn an_alert_round_is_written_once_and_its_deliveries_are_claimed_in_order(location: &Location) {
    let store = Store::open(location).unwrap();
    let delivery = |id: String| weir_store::DeliveryRow {
        id,
        channel: "hook".into(),
        attempts: 0,
        due_at: 0,
        keep_until: 100,
        notification: vec![0],
    };
    let written = at_once(|index| {
        let send = ["a", "b"].map(|letter| delivery(format!("{letter}{index}"))).into();
        store.write_alert_round("cluster", 0, &weir_store::AlertRound { send, ..Default::default() }).unwrap()
    });
    assert_eq!(written.iter().filter(|is_written| **is_written).count(), 1);
    assert_eq!(store.pending_delivery_counts().unwrap(), [("hook".into(), 2)]);
    let claim = |most, now| store.claim_deliveries("hook", most, now, 50).unwrap();
    let claimed = at_once(|_| claim(1, 1)).concat();
    assert!(claimed.len() == 1 && claimed[0].id.starts_with('a'), "{claimed:?}");
    assert_eq!([claim(9, 49).len(), claim(9, 50).len()], [0, 2]);
    store.settle_deliveries(&[claimed[0].id.clone()], None).unwrap();
    assert!(claim(9, 1)[0].id.starts_with('b'));
}
