//! Copies one moment of a database into an empty one, of either kind. A backup is such a copy.

use diesel::connection::SimpleConnection;
use diesel::prelude::*;

use crate::database::{Link, open_error};
use crate::schema::{
    alerts, audit, baselines, changes, checkpoints, clusters, cursors, definitions, deliveries, events,
    history, job_controls, roles, sent_offsets, sessions, setup_links, teams, tokens, users,
};
use crate::{Error, Location, Result, migrations};

/// Few, since a change's row can have a megabyte.
const ROWS_PER_BATCH: i64 = 100;

/// Each table has its key first, and comes after those that it refers to. Leases, counters and attempts
/// are of no use elsewhere.
macro_rules! tables {
    ($($row:ident in $table:ident { $key:ident: $key_type:ty, $($column:ident: $column_type:ty),* })*) => {
        $(#[derive(Queryable, Insertable)]
        #[diesel(table_name = $table, treat_none_as_default_value = false)]
        struct $row {
            $key: $key_type,
            $($column: $column_type),*
        })*

        macro_rules! copy_rows {
            ($from:ident, $to:ident, $absent:ident) => {{
                let mut copied = Vec::new();
                $(if $table::table.count().get_result::<i64>($to)? > 0 {
                    return Err(Error::NotEmpty);
                })*
                $(if !$absent.contains(&stringify!($table)) {
                    let mut after = <$key_type>::default();
                    let mut count = 0;
                    loop {
                        let next = $table::table.filter($table::$key.gt(&after)).order($table::$key).limit(ROWS_PER_BATCH);
                        let rows: Vec<$row> = next.load($from)?;
                        let Some(last) = rows.last() else { break };
                        count += diesel::insert_into($table::table).values(&rows).execute($to)?;
                        after = last.$key.clone();
                    }
                    copied.push((stringify!($table), count));
                })*
                Ok(copied)
            }};
        }
    };
}

tables! {
    Cluster in clusters { id: String, name: String, revision: i64, connection: Option<Vec<u8>>, policy: Option<Vec<u8>> }
    User in users { id: String, name: String, password_hash: Option<String>, profile: Vec<u8> }
    Role in roles { name: String, definition: Vec<u8> }
    Team in teams { name: String, definition: Vec<u8> }
    Definition in definitions { name: String, definition: Vec<u8> }
    Chunk in history { chunk: String, keep_until: i64, points: Vec<u8> }
    Alert in alerts { id: String, cluster_id: String, ended_at: Option<i64>, keep_until: i64, episode: Vec<u8> }
    Delivery in deliveries {
        id: String, channel: String, attempts: i64, due_at: i64, keep_until: i64, notification: Vec<u8>
    }
    Token in tokens { id: String, token_hash: Vec<u8>, user_id: String, expires_at: i64, definition: Vec<u8> }
    Session in sessions { token_hash: Vec<u8>, user_id: String, expires_at: i64 }
    SetupLink in setup_links { token_hash: Vec<u8>, expires_at: i64 }
    Cursor in cursors { handle: Vec<u8>, state: Vec<u8>, expires_at: i64 }
    Change in changes {
        id: String, cluster_id: String, version: i64, kind: String, resource: Vec<u8>, state: String, created_at: i64,
        deadline: Option<i64>, claim_owner: Option<String>, sent_at: Option<i64>, revision: Option<i64>, keep_until: i64,
        head: Vec<u8>, plan: Vec<u8>
    }
    Checkpoint in checkpoints { id: String, version: i64, keep_until: i64, state: Vec<u8> }
    JobControl in job_controls { change_id: String, keep_until: i64, control: Vec<u8> }
    SentOffsets in sent_offsets { block: String, origin: String, keep_until: i64, offsets: Vec<u8> }
    Event in events {
        id: String, cluster_id: String, at: i64, subject: String, kind: String, keep_until: i64, event: Vec<u8>
    }
    Baseline in baselines { name: String, cluster_id: String, keep_until: i64, facts: Vec<u8> }
    AuditEntry in audit {
        id: String, cluster_id: Option<String>, at: i64, action: String, outcome: String, change_id: Option<String>,
        keep_until: i64, entry: Vec<u8>
    }
}

/// Gives each table with its count of rows. The source may be in use, and is not changed.
pub fn copy_database(from: &Location, to: &Location) -> Result<Vec<(&'static str, usize)>> {
    if let Location::Sqlite(file) = from
        && !file.is_file()
    {
        return Err(open_error(format!("there is no file {}", file.display())));
    }
    let mut source = Link::connect(from)?;
    let mut target = Link::connect(to)?;
    let absent = on_link!(source, |connection| migrations::absent_tables(connection))?;
    target.migrate()?;
    // SQLite's transactions see one moment without being asked.
    let is_postgres = matches!(from, Location::Postgres(_));
    on_link!(source, |from| from.transaction(|from| {
        if is_postgres {
            from.batch_execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")?;
        }
        on_link!(target, |to| to.transaction(|to| copy_rows!(from, to, absent)))
    }))
}
