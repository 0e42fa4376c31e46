//! Sends what is owed, on the one instance that holds the lease. Each channel has a task of its own and gets its
//! notifications in order, so a dead one holds up only itself.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use weir_model::alerts::{ChannelType, NotificationType};
use weir_store::{AttemptRow, DeliveryRow, new_id};

use super::episode::Episode;
use super::health;
use super::messages::{ApprovalRequest, Letter};
use super::sending::{self, Failure};
use crate::clusters::Estate;
use crate::database::{from_stored, to_stored};
use crate::history::{DAY, MINUTE};
use crate::lease::Lease;
use crate::wording::sentence;
use crate::{Result, now_ms};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Longer than an attempt can take. After a crash, what was being sent is sent again this much later.
const CLAIM: i64 = sending::PATIENCE.as_millis() as i64 + 5000;
const LONGEST_BACKOFF: i64 = 5 * MINUTE;
const DELIVERY_KEPT: i64 = DAY;
const REPEAT_EVERY: i64 = MINUTE;
/// A replica of Alertmanager that misses an alert's end would fire for a day, so the end is repeated this long.
const ENDS_REPEATED: i64 = 30 * MINUTE;
const LETTERS_AT_ONCE: usize = 1000;

impl Letter {
    pub fn for_channel(&self, channel: String, now: i64) -> Result<DeliveryRow> {
        let (keep_until, notification) = (now + DELIVERY_KEPT, to_stored(self)?);
        Ok(DeliveryRow { id: new_id(), channel, attempts: 0, due_at: now, keep_until, notification })
    }
}

impl ApprovalRequest {
    /// To be stored in the transaction that holds the change.
    pub fn for_channels(self, channels: &[String]) -> Result<Vec<DeliveryRow>> {
        let letter = Letter::Approval(self);
        channels.iter().map(|channel| letter.for_channel(channel.clone(), now_ms())).collect()
    }
}

/// How many letters go in one message, and the pause after it. Slack takes one message a second.
fn pace(kind: ChannelType) -> (usize, Duration) {
    match kind {
        ChannelType::Slack => (LETTERS_AT_ONCE, Duration::from_secs(1)),
        ChannelType::Alertmanager => (LETTERS_AT_ONCE, Duration::from_millis(100)),
        ChannelType::Webhook | ChannelType::Heartbeat => (1, Duration::from_millis(100)),
    }
}

pub(crate) async fn keep_delivering(estate: Arc<Estate>) {
    let mut lease = Lease::new("notifications".into(), estate.instance.clone(), estate.database.clone());
    let mut in_hand = HashMap::<String, JoinHandle<()>>::new();
    let mut repeated_at = HashMap::<String, i64>::new();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let Some(channels) = health::read_channels(&estate).await else { continue };
        if channels.is_empty() || !lease.is_held().await {
            continue;
        }
        in_hand.retain(|_, task| !task.is_finished());
        repeated_at.retain(|name, _| channels.contains_key(name));
        for (name, state) in channels.iter() {
            let (now, kind, is_owed) = (now_ms(), state.role.kind, state.waiting > 0);
            let repeats = match kind {
                ChannelType::Alertmanager => true,
                ChannelType::Heartbeat => health::is_sound(&estate),
                ChannelType::Slack | ChannelType::Webhook => false,
            };
            let is_due =
                is_owed || repeats && repeated_at.get(name).is_none_or(|at| now - at >= REPEAT_EVERY);
            if !is_due || in_hand.contains_key(name) {
                continue;
            }
            repeated_at.extend((!is_owed).then(|| (name.clone(), now)));
            let (estate, channel, has_failed) = (estate.clone(), name.clone(), state.failure.is_some());
            // The store logs its own failures, and whatever is owed stays owed.
            let task = tokio::spawn(async move {
                drop(if is_owed {
                    drain(&estate, &channel, kind).await
                } else {
                    repeat(&estate, &channel, kind, has_failed).await
                })
            });
            in_hand.insert(name.clone(), task);
        }
    }
}

async fn drain(estate: &Estate, channel: &str, kind: ChannelType) -> Result<()> {
    let (most, pause) = pace(kind);
    loop {
        let (name, now) = (channel.to_owned(), now_ms());
        let rows = estate
            .database
            .run(move |store| store.claim_deliveries(&name, most as i64, now, now + CLAIM))
            .await?;
        let Some(first) = rows.first() else { return Ok(()) };
        let letters = rows.iter().map(|row| from_stored(&row.notification)).collect::<Result<Vec<_>>>()?;
        let failure = attempt(estate, channel, &first.id, &letters).await;
        let backoff = (1000 << first.attempts.min(10)).min(LONGEST_BACKOFF);
        let again_at = failure
            .filter(|failure| !failure.is_final)
            .map(|failure| now_ms() + backoff.max(failure.retry_after));
        let ids = Vec::from_iter(rows.into_iter().map(|row| row.id));
        estate.database.run(move |store| store.settle_deliveries(&ids, again_at)).await?;
        tokio::time::sleep(pause).await;
    }
}

/// An Alertmanager that `has_failed` is called even with nothing to say, to see whether it is back.
async fn repeat(estate: &Estate, channel: &str, kind: ChannelType, has_failed: bool) -> Result<()> {
    let letters =
        if kind == ChannelType::Alertmanager { reminders(estate, channel).await? } else { Vec::new() };
    let is_called_anyway = letters.is_empty() && (has_failed || kind == ChannelType::Heartbeat);
    for letters in letters.chunks(LETTERS_AT_ONCE).chain(is_called_anyway.then_some(&[][..])) {
        if let Some(failure) = attempt(estate, channel, &new_id(), letters).await {
            leave_alone(estate, channel, now_ms() + failure.retry_after).await;
            break;
        }
    }
    Ok(())
}

/// It ends early once an administrator has changed the channel, or a test has got through.
async fn leave_alone(estate: &Estate, channel: &str, until: i64) {
    let address = || estate.destination(&estate.keeper.latest(), channel)?.ok().map(|it| (it.url, it.secret));
    let refusing = address();
    while now_ms() < until {
        tokio::time::sleep(2 * LOOK_EVERY).await;
        if estate.channels.read().get(channel).is_none_or(|state| state.failure.is_none())
            || address() != refusing
        {
            return;
        }
    }
}

/// Alertmanager forgets its alerts when it restarts, and its replicas do not share them. So it is told again of those
/// that last, and of those that have lately ended.
async fn reminders(estate: &Estate, channel: &str) -> Result<Vec<Letter>> {
    let (mut letters, since) = (Vec::new(), now_ms() - ENDS_REPEATED);
    for cluster in estate.clusters() {
        let id = cluster.id.clone();
        let rows = estate.database.run(move |store| store.alerts_open_since(&id, since)).await?;
        let episodes = rows.iter().map(|row| from_stored(&row.episode)).collect::<Result<Vec<Episode>>>()?;
        let firing = episodes
            .iter()
            .filter_map(|episode| Some((episode, *episode.told.get(channel)?, NotificationType::Firing)));
        let ended = episodes.iter().flat_map(|episode| {
            let ends = episode.ends_told.iter().filter(|end| end.channel == channel && end.at >= since);
            ends.map(move |end| (episode, end.severity, NotificationType::Resolved))
        });
        // An alert that fires again has the labels of the one that ended, and comes first.
        let mut labels = HashSet::new();
        for (episode, severity, kind) in firing.chain(ended) {
            if labels.insert((&episode.rule, &episode.subject, &episode.team, severity)) {
                let mut episode = episode.clone();
                episode.severity = Some(severity);
                letters.push(Letter::alert(kind, Some(severity), &cluster.name, episode));
            }
        }
    }
    Ok(letters)
}

async fn attempt(estate: &Estate, channel: &str, id: &str, letters: &[Letter]) -> Option<Failure> {
    let destination = estate.destination(&estate.keeper.latest(), channel)?;
    let failure = sending::send(estate, destination, id, letters).await.err();
    if let Some(Failure { cause, is_final, .. }) = &failure {
        tracing::warn!(channel, cause, will_retry = !is_final, "a notification was not delivered");
    }
    let outcome = match &failure {
        None => "delivered",
        Some(Failure { is_final: true, .. }) => "refused",
        Some(_) => "failed",
    };
    estate.metrics.observe_delivery(channel, outcome);
    note_attempt(estate, channel, failure.as_ref()).await;
    failure
}

pub(super) async fn note_attempt(estate: &Estate, channel: &str, failure: Option<&Failure>) {
    let attempt = AttemptRow {
        channel: channel.to_owned(),
        at: now_ms(),
        failure: failure.map(|failure| sentence(&failure.cause)),
    };
    // What has been delivered must be settled even if this can't be noted.
    let _ = estate.database.run(move |store| store.note_attempt(&attempt)).await;
}
