//! Sends queued notifications, on the one instance that holds the lease. Each channel has its own task and
//! gets its notifications in order, so a channel that is down delays no other.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use weir_base::Result;
use weir_base::database::{from_stored, to_stored};
use weir_base::lease::Lease;
use weir_base::time::{between, millis, ms_from_now, now_ms};
use weir_base::wording::sentence;
use weir_model::alerts::{ChannelType, NotificationType};
use weir_store::{AttemptRow, DeliveryRow, new_id};

use crate::health;
use crate::lifecycle::StoredAlert;
use crate::messages::{ApprovalRequest, QueuedNotification};
use crate::sending::{self, DeliveryFailure, REQUEST_TIMEOUT};
use crate::service::Alerts;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// This is longer than an attempt can take. After a crash, a notification that was being sent is sent again
/// this much later.
const CLAIM_TIMEOUT: Duration = REQUEST_TIMEOUT.saturating_add(Duration::from_secs(5));
const MAX_BACKOFF: Duration = Duration::from_mins(5);
const DELIVERY_RETENTION: Duration = Duration::from_hours(24);
const REPEAT_INTERVAL: Duration = Duration::from_mins(1);
/// An Alertmanager replica that misses an alert's end would fire for a day, so the end is repeated for this
/// long.
const END_REPEAT_PERIOD: Duration = Duration::from_mins(30);
const MAX_BATCH_SIZE: usize = 1000;

impl QueuedNotification {
    pub fn for_channel(&self, channel: String, now: i64) -> Result<DeliveryRow> {
        let keep_until = now + millis(DELIVERY_RETENTION);
        let notification = to_stored(self)?;
        Ok(DeliveryRow { id: new_id(), channel, attempts: 0, due_at: now, keep_until, notification })
    }
}

impl ApprovalRequest {
    /// The rows must be stored in the same transaction as the change.
    pub fn for_channels(self, channels: &[String]) -> Result<Vec<DeliveryRow>> {
        let notification = QueuedNotification::Approval(self);
        channels.iter().map(|channel| notification.for_channel(channel.clone(), now_ms())).collect()
    }
}

/// How many notifications go in one message, and the pause after it, by each service's limits: Slack takes one message
/// a second, a Teams workflow 25 in five minutes, PagerDuty 120 events a minute for a key, and Exchange Online 30
/// emails a minute.
fn batch_size_and_pause(kind: ChannelType) -> (usize, Duration) {
    match kind {
        ChannelType::Slack => (MAX_BATCH_SIZE, Duration::from_secs(1)),
        ChannelType::Teams => (MAX_BATCH_SIZE, Duration::from_secs(12)),
        ChannelType::Email => (MAX_BATCH_SIZE, Duration::from_secs(2)),
        ChannelType::PagerDuty => (1, Duration::from_millis(500)),
        ChannelType::Alertmanager => (MAX_BATCH_SIZE, Duration::from_millis(100)),
        ChannelType::Webhook | ChannelType::Heartbeat => (1, Duration::from_millis(100)),
    }
}

pub async fn run_delivery(service: Arc<Alerts>) {
    let mut lease = Lease::new("notifications".into(), &service.instance);
    let mut tasks = HashMap::<String, JoinHandle<()>>::new();
    let mut repeated_at = HashMap::<String, i64>::new();
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let Some(channels) = health::read_channels(&service).await else { continue };
        if channels.is_empty() || !lease.is_held().await {
            continue;
        }
        tasks.retain(|_, task| !task.is_finished());
        repeated_at.retain(|name, _| channels.contains_key(name));
        for (name, state) in channels.iter() {
            let now = now_ms();
            let kind = state.role.kind;
            let has_queued = state.waiting > 0;
            let repeats = match kind {
                ChannelType::Alertmanager => true,
                ChannelType::Heartbeat => health::is_healthy(&service),
                _ => false,
            };
            let is_due = has_queued
                || repeats && repeated_at.get(name).is_none_or(|at| between(*at, now) >= REPEAT_INTERVAL);
            if !is_due || tasks.contains_key(name) {
                continue;
            }
            repeated_at.extend((!has_queued).then(|| (name.clone(), now)));
            let service = service.clone();
            let channel = name.clone();
            let has_failed = state.failure.is_some();
            // The store logs its own failures, and undelivered notifications stay in the queue.
            let task = tokio::spawn(async move {
                drop(if has_queued {
                    drain(&service, &channel, kind).await
                } else {
                    repeat(&service, &channel, kind, has_failed).await
                })
            });
            tasks.insert(name.clone(), task);
        }
    }
}

async fn drain(service: &Alerts, channel: &str, kind: ChannelType) -> Result<()> {
    let (batch_size, pause) = batch_size_and_pause(kind);
    loop {
        let name = channel.to_owned();
        let now = now_ms();
        let rows = service
            .instance
            .database
            .run(move |store| {
                store.claim_deliveries(&name, batch_size as i64, now, now + millis(CLAIM_TIMEOUT))
            })
            .await?;
        let Some(first) = rows.first() else { return Ok(()) };
        let mut notifications =
            rows.iter().map(|row| from_stored(&row.notification)).collect::<Result<Vec<_>>>()?;
        // They were queued before the channel's type was changed.
        notifications
            .retain(|it| kind.can_carry_approvals() || !matches!(it, QueuedNotification::Approval(_)));
        // A retry also takes what has been queued since, and must not look like a copy.
        let id = if rows.len() == 1 { first.id.clone() } else { format!("{}-{}", first.id, rows.len()) };
        let failure = if notifications.is_empty() {
            None
        } else {
            attempt(service, channel, &id, &notifications).await
        };
        let backoff = Duration::from_secs(1 << first.attempts.min(10)).min(MAX_BACKOFF);
        let retry_at = failure
            .filter(|failure| !failure.is_permanent)
            .map(|failure| ms_from_now(backoff.max(failure.retry_after)));
        let ids = Vec::from_iter(rows.into_iter().map(|row| row.id));
        service.instance.database.run(move |store| store.settle_deliveries(&ids, retry_at)).await?;
        tokio::time::sleep(pause).await;
    }
}

/// An Alertmanager whose last call failed is called even with nothing to send, to see whether it is back.
async fn repeat(service: &Alerts, channel: &str, kind: ChannelType, has_failed: bool) -> Result<()> {
    let notifications = if kind == ChannelType::Alertmanager {
        alerts_to_repeat(service, channel).await?
    } else {
        Vec::new()
    };
    let is_called_anyway = notifications.is_empty() && (has_failed || kind == ChannelType::Heartbeat);
    for notifications in notifications.chunks(MAX_BATCH_SIZE).chain(is_called_anyway.then_some(&[][..])) {
        if let Some(failure) = attempt(service, channel, &new_id(), notifications).await {
            wait_to_retry(service, channel, ms_from_now(failure.retry_after)).await;
            break;
        }
    }
    Ok(())
}

/// The wait ends early if an administrator changes the channel, or if a test message is delivered.
async fn wait_to_retry(service: &Alerts, channel: &str, until: i64) {
    let address = || {
        service
            .destination(&service.instance.definition_cache.latest(), channel)?
            .ok()
            .map(|it| (it.url, it.secret))
    };
    let failed_address = address();
    while now_ms() < until {
        tokio::time::sleep(2 * POLL_INTERVAL).await;
        if service.channel_cache.read().get(channel).is_none_or(|state| state.failure.is_none())
            || address() != failed_address
        {
            return;
        }
    }
}

/// Alertmanager forgets its alerts when it restarts, and its replicas do not share them. So Weir sends the
/// open alerts again, and those that have recently ended.
async fn alerts_to_repeat(service: &Alerts, channel: &str) -> Result<Vec<QueuedNotification>> {
    let mut notifications = Vec::new();
    let since = now_ms() - millis(END_REPEAT_PERIOD);
    for cluster in service.clusters.all() {
        let id = cluster.id.clone();
        let rows = service.instance.database.run(move |store| store.alerts_open_since(&id, since)).await?;
        let alerts =
            rows.iter().map(|row| from_stored(&row.episode)).collect::<Result<Vec<StoredAlert>>>()?;
        let firing = alerts
            .iter()
            .filter_map(|alert| Some((alert, *alert.notified.get(channel)?, NotificationType::Firing)));
        let ended = alerts.iter().flat_map(|alert| {
            let ends = alert.notified_ends.iter().filter(|end| end.channel == channel && end.at >= since);
            ends.map(move |end| (alert, end.severity, NotificationType::Resolved))
        });
        // An alert that fires again has the same labels as the one that ended, and takes precedence.
        let mut labels = HashSet::new();
        for (alert, severity, kind) in firing.chain(ended) {
            if labels.insert((&alert.rule, &alert.subject, &alert.team, severity)) {
                let mut alert = alert.clone();
                alert.severity = Some(severity);
                notifications.push(QueuedNotification::alert(kind, Some(severity), &cluster.name, alert));
            }
        }
    }
    Ok(notifications)
}

async fn attempt(
    service: &Alerts,
    channel: &str,
    id: &str,
    notifications: &[QueuedNotification],
) -> Option<DeliveryFailure> {
    let destination = service.destination(&service.instance.definition_cache.latest(), channel)?;
    let failure = sending::send(service, destination, id, notifications).await.err();
    if let Some(DeliveryFailure { cause, is_permanent, .. }) = &failure {
        tracing::warn!(channel, cause, will_retry = !is_permanent, "a notification was not delivered");
    }
    let outcome = match &failure {
        None => "delivered",
        Some(DeliveryFailure { is_permanent: true, .. }) => "refused",
        Some(_) => "failed",
    };
    service.deliveries.with_label_values(&[channel, outcome]).inc();
    record_attempt(service, channel, failure.as_ref()).await;
    failure
}

pub(crate) async fn record_attempt(service: &Alerts, channel: &str, failure: Option<&DeliveryFailure>) {
    let attempt = AttemptRow {
        channel: channel.to_owned(),
        at: now_ms(),
        failure: failure.map(|failure| sentence(&failure.cause)),
    };
    // A delivered notification must leave the queue even if the attempt can't be recorded.
    let _ = service.instance.database.run(move |store| store.save_channel_attempt(&attempt)).await;
}
