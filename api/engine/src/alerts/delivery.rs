//! Sends what is owed, on the one instance that holds the lease. Each channel has a task of its own and gets its
//! notifications in order, so a dead one holds up only itself.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::StatusCode;
use tokio::task::JoinHandle;
use weir_model::alerts::{ChannelType, NotificationType};
use weir_store::{AttemptRow, new_id};

use super::channels::Destination;
use super::episode::Episode;
use super::messages::{self, Letter};
use crate::clusters::Estate;
use crate::database::from_stored;
use crate::history::MINUTE;
use crate::lease::Lease;
use crate::wording::{prefix, sentence};
use crate::{Result, now_ms};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Longer than an attempt can take. After a crash, what was being sent is sent again this much later.
const CLAIM: i64 = 15_000;
const LONGEST_BACKOFF: i64 = 5 * MINUTE;
const REPEAT_EVERY: i64 = MINUTE;

pub(super) struct Failure {
    /// A clause.
    pub cause: String,
    /// The same message would be refused again, and must not block those behind it.
    is_final: bool,
}

pub(crate) async fn keep_delivering(estate: Arc<Estate>) {
    let mut lease = Lease::new("notifications".into(), estate.instance.clone(), estate.database.clone());
    let (mut in_hand, mut repeated_at) =
        (HashMap::<String, JoinHandle<()>>::new(), HashMap::<String, i64>::new());
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let channels = estate.alerts.channel_kinds(&estate.keeper.latest());
        if channels.is_empty() || !lease.is_held().await {
            continue;
        }
        let Ok(Ok(owed)) = estate.database.run(|store| Ok(store.owed_deliveries())).await else { continue };
        in_hand.retain(|_, task| !task.is_finished());
        repeated_at.retain(|name, _| channels.contains_key(name));
        for (name, kind) in
            channels.into_iter().filter(|(name, _)| !in_hand.contains_key(name)).collect::<Vec<_>>()
        {
            let (estate, channel, now) = (estate.clone(), name.clone(), now_ms());
            let is_owed = owed.iter().any(|(owed, _)| *owed == name);
            let repeats = kind == ChannelType::Alertmanager
                || kind == ChannelType::Heartbeat && is_watching(&estate, now);
            if !is_owed && (!repeats || repeated_at.get(&name).is_some_and(|at| now - at < REPEAT_EVERY)) {
                continue;
            }
            repeated_at.extend((!is_owed).then(|| (name.clone(), now)));
            // The store logs its own failures, and whatever is owed stays owed.
            let task = tokio::spawn(async move {
                drop(if is_owed {
                    drain(&estate, &channel).await
                } else {
                    repeat(&estate, &channel, kind).await
                })
            });
            in_hand.insert(name, task);
        }
    }
}

/// A Weir that runs and no longer looks at a cluster is as good as dead.
fn is_watching(estate: &Estate, now: i64) -> bool {
    let patience = 3 * estate.sample_interval.as_millis() as i64 + MINUTE;
    estate.clusters().iter().all(|cluster| now - cluster.latest_outlook().at < patience)
}

async fn drain(estate: &Estate, channel: &str) -> Result<()> {
    loop {
        let (name, now) = (channel.to_owned(), now_ms());
        let Some(row) =
            estate.database.run(move |store| store.claim_delivery(&name, now, now + CLAIM)).await?
        else {
            return Ok(());
        };
        let failure = attempt(estate, channel, &row.id, &[from_stored(&row.notification)?]).await?;
        let again_at = failure
            .filter(|failure| !failure.is_final)
            .map(|_| now_ms() + (1000 << row.attempts.min(10)).min(LONGEST_BACKOFF));
        estate.database.run(move |store| store.settle_delivery(&row.id, again_at)).await?;
    }
}

/// Alertmanager forgets its alerts when it restarts, so it is told again of those that still last.
async fn repeat(estate: &Estate, channel: &str, kind: ChannelType) -> Result<()> {
    let mut letters = Vec::new();
    for cluster in estate.clusters().into_iter().filter(|_| kind == ChannelType::Alertmanager) {
        let id = cluster.id.clone();
        for row in estate.database.run(move |store| store.open_alerts(&id)).await? {
            let mut episode: Episode = from_stored(&row.episode)?;
            episode.severity = episode.told.get(channel).copied();
            letters.extend(episode.severity.map(|_| Letter {
                kind: NotificationType::Firing,
                known_as: None,
                cluster: cluster.name.clone(),
                episode,
            }));
        }
    }
    if kind == ChannelType::Heartbeat || !letters.is_empty() {
        attempt(estate, channel, &new_id(), &letters).await?;
    }
    Ok(())
}

async fn attempt(estate: &Estate, channel: &str, id: &str, letters: &[Letter]) -> Result<Option<Failure>> {
    let Some(destination) = estate.destination(&estate.keeper.latest(), channel) else { return Ok(None) };
    let failure = send(estate, destination, id, letters).await.err();
    if let Some(Failure { cause, is_final }) = &failure {
        tracing::warn!(channel, cause, will_retry = !is_final, "a notification was not delivered");
    }
    let attempt = AttemptRow {
        channel: channel.to_owned(),
        at: now_ms(),
        failure: failure.as_ref().map(|failure| sentence(&failure.cause)),
    };
    // What has been delivered must be settled even if this can't be noted.
    let _ = estate.database.run(move |store| store.note_attempt(&attempt)).await;
    Ok(failure)
}

pub(super) async fn send(
    estate: &Estate,
    destination: Result<Destination, String>,
    id: &str,
    letters: &[Letter],
) -> Result<StatusCode, Failure> {
    let passing = |cause| Failure { cause, is_final: false };
    let (destination, web) = (destination.map_err(passing)?, estate.web().map_err(passing)?);
    let message = messages::compose(&destination, id, letters, &estate.public_url, now_ms());
    let request = web.0.post(message.url).header("content-type", "application/json").body(message.body);
    let request =
        message.headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let answer = web
        .send(request.build())
        .await
        .map_err(|cause| passing(format!("it could not be reached: {cause}")))?;
    match answer.status() {
        status if status.is_success() => Ok(status),
        status => {
            // A page of HTML may quote the address, which is a secret. A service's own word on what is wrong is short.
            let said = String::from_utf8_lossy(answer.body());
            let said = Some(said.trim()).filter(|said| {
                !said.is_empty() && !said.contains(['/', '<']) && !said.contains(char::is_control)
            });
            let cause = format!(
                "it answered {status}{}",
                said.map(|said| format!(" ({})", prefix(said, 200))).unwrap_or_default()
            );
            Err(Failure { cause, is_final: matches!(status.as_u16(), 400 | 413 | 422) })
        }
    }
}
