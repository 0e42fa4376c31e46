//! Restores a file of any size, which its reader sends part by part.
//!
//! Weir keeps how far each file has come in each topic, and never its content. A part is a round of the writer, so one
//! that is sent again after any failure adds no duplicate.

mod parts;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use weir_base::audit::{AUDIT_RETENTION, checked_reason};
use weir_base::database::{from_stored, to_stored};
use weir_base::opaque::short_digest;
use weir_base::time::ms_from_now;
use weir_base::wording::grouped;
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_changes::{Context, Findings, TopicIdentity};
use weir_cluster::record_audit::RecordAudit;
use weir_formats::decoding::KeyPlacement;
use weir_model::Notice;
use weir_model::producing::{Restoration, RestorationRequest};
use weir_model::republishing::Timestamps;
use weir_records::records::{PRODUCTION, ProduceSettings, admit_production};
use weir_store::CheckpointRow;

use crate::service::MovingService;
use crate::target::{Provenance, Target};
use crate::writing::WriteLog;

const MAX_KEYS: usize = 1000;

/// It is stored.
#[derive(Serialize, Deserialize)]
struct Restore {
    cluster_id: String,
    target: Target,
    keeps_timestamps: bool,
    records: i64,
    restored: i64,
    log: WriteLog,
    /// Where the part ends that is in the log.
    part_end: Option<i64>,
    /// Who may send its parts, and the audit entry that says so.
    user_id: String,
    audit: (String, i64),
    reason: Option<String>,
}

/// A restore with its place in the store.
struct StoredRestore {
    id: String,
    version: i64,
    state: Restore,
}

impl MovingService {
    pub async fn start_restoration(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: String,
        request: RestorationRequest,
    ) -> Result<Restoration> {
        let context = Context::new(&self.clusters.find(&caller.scope, cluster)?, &caller.scope);
        let caller = caller.clone();
        self.instance.tasks.read(async move { start(&context, &caller, &topic, request).await }).await
    }
}

async fn start(
    context: &Context,
    caller: &Caller,
    name: &str,
    request: RestorationRequest,
) -> Result<Restoration> {
    let RestorationRequest {
        digest,
        records,
        partition_count,
        keys,
        oldest_timestamp_ms,
        largest_record_bytes,
        has_records_without_key,
        timestamps,
        repeat,
        dry_run,
        reason,
    } = request;
    let keys = keys.unwrap_or_default();
    if !(1..=200).contains(&digest.len())
        || records < 1
        || keys.len() > MAX_KEYS
        || partition_count.is_some_and(|count| count < 1)
    {
        return Err(Error::invalid(
            "Give a digest of 1 to 200 bytes, a record count and a partition count of 1 or more, and at \
             most 1,000 keys.",
        ));
    }
    let reason = checked_reason(reason)?;
    let audit = audit_of(context, caller, name, records, reason.clone());
    let topic = admit_production(context, name, &audit).await?;
    let id = short_digest(&format!(
        "restore {} {:?} {digest}",
        context.cluster.id,
        TopicIdentity::of(&topic).id_fact()
    ));
    let earlier = StoredRestore::load(context, &id).await?;
    let version = earlier.as_ref().map_or(0, |earlier| earlier.version);
    let mut findings = Findings::default();
    let has_begun = |state: &Restore| state.restored > 0 || state.part_end.is_some();
    let mut state = match earlier
        .map(|earlier| earlier.state)
        .filter(|state| has_begun(state) && (repeat != Some(true) || state.restored < state.records))
    {
        Some(mut state) => {
            // The rest must be placed and stamped as the beginning was.
            if timestamps.is_some_and(|asked| (asked == Timestamps::Keep) != state.keeps_timestamps) {
                findings.note(
                    "timestamps_fixed",
                    "This restore continues with the timestamp option that it was started with.",
                );
            }
            state.target.settings = ProduceSettings::of(&context.renewed(), &topic).await;
            state
        }
        None => {
            let decoded =
                keys.iter().map(|key| Some((key.partition, BASE64_STANDARD.decode(&key.base64).ok()?)));
            let decoded = decoded
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| Error::invalid("keys: each must be base64."))?;
            let provenance = provenance_of(partition_count, topic.partitions.len(), &decoded);
            Restore {
                cluster_id: context.cluster.id.clone(),
                target: Target::choose(context, &topic, &provenance, &mut findings).await,
                keeps_timestamps: timestamps != Some(Timestamps::New),
                records,
                restored: 0,
                log: WriteLog::default(),
                part_end: None,
                user_id: String::new(),
                audit: audit.identity(),
                reason: None,
            }
        }
    };
    if state.restored < state.records {
        require_writable(&state.target, largest_record_bytes, has_records_without_key == Some(true))?;
    }
    if state.keeps_timestamps && state.restored < state.records {
        state.target.note_kept_timestamps(oldest_timestamp_ms, &mut findings);
    }
    (state.user_id, state.audit, state.reason) = (caller.actor.user_id.clone(), audit.identity(), reason);
    let mut restore = StoredRestore { id, version, state };
    if dry_run != Some(true) {
        restore.save(context).await?;
    }
    Ok(Restoration { notices: findings.notices.iter().map(Notice::from).collect(), ..restore.present() })
}

/// A restore can't go on past a record that Kafka refuses, so it does not begin if it would meet one.
fn require_writable(target: &Target, largest_bytes: Option<i64>, lacks_keys: bool) -> Result<()> {
    let name = &target.topic.name;
    let largest = largest_bytes.unwrap_or(0).clamp(0, i32::MAX.into());
    let detail = if target.is_too_small_for(largest as usize) {
        format!(
            "The file has a record of {} bytes, which is too large for the max.message.bytes of {name}. Raise that setting first.",
            grouped(largest)
        )
    } else if lacks_keys && target.needs_keys() {
        format!("The file has records without a key, which Kafka refuses, since {name} is compacted.")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Unsupported, "rejected", detail))
}

/// A file that does not say how many partitions its topic had may still show it by its keys.
fn provenance_of(partition_count: Option<i32>, target_count: usize, keys: &[(i32, Vec<u8>)]) -> Provenance {
    let by_keys = || KeyPlacement::count_of(keys, target_count).or(KeyPlacement::least_count(keys));
    let count = partition_count.map(|count| count as usize).or_else(by_keys).unwrap_or(0);
    Provenance {
        partition_count: count as i32,
        key_placement: KeyPlacement::of(keys, count),
        has_keys: !keys.is_empty(),
        ..Provenance::default()
    }
}

fn audit_of(
    context: &Context,
    caller: &Caller,
    topic: &str,
    records: i64,
    reason: Option<String>,
) -> RecordAudit {
    let summary = format!("Restore a file of {} records to {topic}", grouped(records));
    let mut audit = RecordAudit::new(&context.cluster, &caller.actor, PRODUCTION, summary, topic);
    audit.reason = reason;
    audit
}

fn overtaken() -> Error {
    Error::new(
        ErrorKind::Busy,
        "restore_overtaken",
        "Another request is restoring this file too. Send the part again.",
    )
}

impl StoredRestore {
    async fn load(context: &Context, id: &str) -> Result<Option<Self>> {
        let wanted = id.replace('\0', "");
        let row = context
            .cluster
            .instance
            .database
            .run(move |store| store.find_checkpoint(&format!("restore {wanted}")))
            .await?;
        row.map(|row| Ok(Self { id: id.to_owned(), version: row.version, state: from_stored(&row.state)? }))
            .transpose()
    }

    async fn save(&mut self, context: &Context) -> Result<()> {
        self.version += 1;
        let row = CheckpointRow {
            id: format!("restore {}", self.id),
            version: self.version,
            keep_until: ms_from_now(AUDIT_RETENTION),
            state: to_stored(&self.state)?,
        };
        match context.cluster.instance.database.run(move |store| store.advance_checkpoint(&row)).await? {
            true => Ok(()),
            false => Err(overtaken()),
        }
    }

    fn present(&self) -> Restoration {
        Restoration {
            id: self.id.clone(),
            restored: self.state.restored,
            records: self.state.records,
            notices: Vec::new(),
        }
    }
}
