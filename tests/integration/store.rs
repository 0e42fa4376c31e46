//! The store's own tests, each run on SQLite and on PostgreSQL.

use diesel::Connection;
use diesel::connection::SimpleConnection;
use weir_store::{Error, Location, Store};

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
    instances_that_start_together_agree_on_a_clusters_id,
    links_used_at_once_create_one_user,
    expired_rows_are_not_found_and_then_pruned,
    a_newer_database_is_refused
);

fn at_once<T: Send>(work: impl Fn(u8) -> T + Sync) -> Vec<T> {
    let work = &work;
    std::thread::scope(|scope| {
        [0, 1, 2, 3].map(|index| scope.spawn(move || work(index))).map(|thread| thread.join().unwrap()).into()
    })
}

fn instances_that_start_together_agree_on_a_clusters_id(location: &Location) {
    let ids = at_once(|_| Store::open(location).unwrap().cluster_id("production").unwrap());
    let reopened = Store::open(location).unwrap();
    assert_eq!(ids, vec![reopened.cluster_id("production").unwrap(); 4]);
    assert_ne!(ids[0], reopened.cluster_id("staging").unwrap());
}

fn links_used_at_once_create_one_user(location: &Location) {
    let store = Store::open(location).unwrap();
    (0..4).for_each(|index| store.add_setup_link(&[index], 100).unwrap());
    assert!(
        store.redeem_setup_link(&[0], "admin", "late", 100).unwrap().is_none() && !store.has_users().unwrap()
    );

    let created: Vec<_> =
        at_once(|index| store.redeem_setup_link(&[index], "admin", &index.to_string(), 99).unwrap())
            .into_iter()
            .flatten()
            .collect();
    assert!(created.len() == 1 && store.find_user("admin").unwrap().as_ref() == created.first());
    assert_eq!(store.prune(i64::MAX).unwrap(), 0, "every link is spent");
    assert!(store.find_user("admin\0").unwrap().is_none());
}

fn expired_rows_are_not_found_and_then_pruned(location: &Location) {
    let store = Store::open(location).unwrap();
    store.add_setup_link(b"link", 100).unwrap();
    let user = store.redeem_setup_link(b"link", "admin", "hash", 0).unwrap().unwrap();
    store.add_session(b"\0\xff", &user.id, 100).unwrap();
    // Digits, which SQLite would turn into a number if they were not stored as bytes.
    store.save_cursor(b"007", b"\0state", 50).unwrap();
    store.save_cursor(b"007", b"\0state", 200).unwrap();

    assert!(
        store.find_session_user(b"\0\xff", 99).unwrap() == Some(user)
            && store.find_session_user(b"\0\xff", 100).unwrap().is_none()
    );
    assert_eq!(
        [(&b"007"[..], 199), (b"007", 200), (b"7", 0)]
            .map(|(handle, now)| store.find_cursor(handle, now).unwrap()),
        [Some(b"\0state".to_vec()), None, None]
    );
    assert_eq!([99, 100, 200].map(|now| store.prune(now).unwrap()), [0, 1, 1]);
}

fn a_newer_database_is_refused(location: &Location) {
    Store::open(location).unwrap();
    let from_the_future = "INSERT INTO __diesel_schema_migrations (version) VALUES ('99999999999999')";
    match location {
        Location::Sqlite(path) => diesel::SqliteConnection::establish(path.to_str().unwrap())
            .unwrap()
            .batch_execute(from_the_future),
        Location::Postgres(url) => {
            diesel::PgConnection::establish(url).unwrap().batch_execute(from_the_future)
        }
    }
    .unwrap();
    assert!(matches!(Store::open(location), Err(Error::Newer(version)) if version == "99999999999999"));
}
