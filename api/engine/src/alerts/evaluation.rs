//! Reads a cluster's rules against its outlook, and writes what has changed together with what must be sent for it.

use std::collections::HashMap;

use weir_model::access::matches_any;
use weir_model::alerts::AlertRuleDefinition;
use weir_store::{AlertRound, AlertRow};

use super::episode::Episode;
use super::messages::Letter;
use super::readings::{Scene, Subject};
use crate::clusters::{Cluster, Estate};
use crate::database::{from_stored, to_stored};
use crate::directory::Directory;
use crate::history::{DAY, MINUTE};
use crate::links::Links;
use crate::monitoring::Outlook;
use crate::{Result, now_ms};

const PAST_KEPT: i64 = 30 * DAY;
/// Other instances learn from the store that the rules are being evaluated.
const NOTE_EVERY: i64 = 10_000;

/// The open episodes by rule and subject, each as it is stored.
type Book = HashMap<(String, Subject), Episode>;

#[derive(Default)]
pub(crate) struct Evaluator {
    /// With the version of the store that it is a copy of.
    book: Option<(i64, Book)>,
    /// The outlook's time and the directory's generation.
    evaluated: (i64, i64),
    reworded_at: i64,
    noted_at: i64,
}

impl Evaluator {
    /// Gives the time of the last outlook that the rules have been read against.
    pub async fn evaluate(&mut self, cluster: &Cluster, estate: &Estate, outlook: &Outlook) -> Result<i64> {
        self.write_round(cluster, estate, outlook).await?;
        let (id, at) = (cluster.id.clone(), self.evaluated.0);
        if at - self.noted_at >= NOTE_EVERY {
            cluster.database.run(move |store| store.note_alerts_evaluated(&id, at)).await?;
            self.noted_at = at;
        }
        Ok(at)
    }

    async fn write_round(&mut self, cluster: &Cluster, estate: &Estate, outlook: &Outlook) -> Result<()> {
        let directory = estate.keeper.latest();
        if self.evaluated == (outlook.at, directory.generation) {
            return Ok(());
        }
        let (version, mut book) = self.current_book(cluster).await?;
        let rewords = outlook.at - self.reworded_at >= MINUTE;
        let round = round(&mut book, cluster, estate, &directory, outlook, rewords)?;
        let (id, is_quiet) = (cluster.id.clone(), round.put.is_empty() && round.delete.is_empty());
        if !is_quiet
            && !cluster.database.run(move |store| store.write_alert_round(&id, version, &round)).await?
        {
            return Ok(());
        }
        (self.book, self.evaluated) =
            (Some((version + i64::from(!is_quiet), book)), (outlook.at, directory.generation));
        self.reworded_at = if rewords { outlook.at } else { self.reworded_at };
        Ok(())
    }

    /// The version is read first, so a book that is newer than it says can't be written back.
    async fn current_book(&mut self, cluster: &Cluster) -> Result<(i64, Book)> {
        let (id, kept) = (cluster.id.clone(), self.book.take());
        let known = kept.as_ref().map(|(version, _)| *version);
        let reading = cluster.database.run(move |store| {
            let version = store.alerts_version(&id)?;
            Ok((version, (Some(version) != known).then(|| store.open_alerts(&id)).transpose()?))
        });
        let (version, Some(rows)) = reading.await? else { return Ok(kept.unwrap_or_default()) };
        let episodes = rows.iter().map(|row| {
            from_stored(&row.episode)
                .map(|episode: Episode| ((episode.rule.clone(), episode.subject.clone()), episode))
        });
        Ok((version, episodes.collect::<Result<_>>()?))
    }
}

fn round(
    book: &mut Book,
    cluster: &Cluster,
    estate: &Estate,
    directory: &Directory,
    outlook: &Outlook,
    rewords: bool,
) -> Result<AlertRound> {
    let mut rules = estate.alerts.rules(directory);
    rules.retain(|_, (_, rule)| {
        rule.enabled != Some(false)
            && rule.clusters.as_ref().is_none_or(|patterns| matches_any(patterns, &cluster.name))
    });
    let unsampled = cluster.why_not_sampled();
    let sources =
        Vec::from_iter(directory.sources_of(cluster).map(|source| (source, directory.standing_of(source))));
    let scene = Scene {
        outlook,
        links: Links(&cluster.name),
        timing: cluster.timing,
        unsampled: &unsampled,
        sources: &sources,
    };
    let episodes = advance(book, rules.iter().map(|(name, (_, rule))| (name.as_str(), rule)), scene);

    let (channels, now, mut round) =
        (estate.alerts.channel_roles(directory), now_ms(), AlertRound::default());
    for mut episode in episodes {
        let rule = rules.get(&episode.rule).map(|(_, rule)| rule);
        if let Some(rule) = rule.filter(|_| episode.ended_at.is_none()) {
            // The team is one of the labels that Alertmanager knows the alert by.
            if episode.told.is_empty() {
                episode.team = rule.team.clone().or_else(|| {
                    directory.owner_of(&cluster.name, episode.group(), episode.about.topic.as_deref())
                });
            }
            episode.runbook = rule.runbook.clone();
        }
        let is_routed = |name: &str| {
            rule.and_then(|rule| rule.channels.as_ref())
                .is_none_or(|named| named.iter().any(|named| named == name))
        };
        let routed = channels
            .iter()
            .filter(|(name, role)| role.takes_alerts && is_routed(name))
            .map(|(name, _)| name.as_str());
        let is_silenced = directory.silenced_until(&cluster.id, &episode, now).is_some();
        for owed in episode
            .owed(routed, is_silenced, now)
            .into_iter()
            .filter(|owed| channels.contains_key(&owed.channel))
        {
            let letter = Letter::alert(owed.kind, owed.known_as, &cluster.name, episode.clone());
            round.send.push(letter.for_channel(owed.channel, now)?);
        }
        let key = (episode.rule.clone(), episode.subject.clone());
        let stored = book.get(&key).filter(|stored| stored.id == episode.id);
        if stored.is_some_and(|stored| *stored == episode || !rewords && !episode.has_turned_from(stored)) {
            continue;
        }
        match episode.ended_at {
            Some(_) if !episode.has_fired() => round.delete.push(episode.id.clone()),
            ended_at => round.put.push(AlertRow {
                id: episode.id.clone(),
                cluster_id: cluster.id.clone(),
                ended_at,
                keep_until: now + PAST_KEPT,
                episode: to_stored(&episode)?,
            }),
        }
        if episode.ended_at.is_some() {
            book.remove(&key)
        } else {
            book.insert(key, episode)
        };
    }
    Ok(round)
}

/// Every episode that was open or has just begun, as it is now.
pub(super) fn advance<'a>(
    book: &Book,
    rules: impl Iterator<Item = (&'a str, &'a AlertRuleDefinition)>,
    scene: Scene<'a>,
) -> Vec<Episode> {
    let (at, mut open, mut episodes) = (scene.outlook.at, HashMap::<_, HashMap<_, _>>::new(), Vec::new());
    for ((rule, subject), episode) in book {
        open.entry((rule.as_str(), episode.measure)).or_default().insert(subject, episode.clone());
    }
    let may_lack_groups =
        scene.outlook.sample.as_ref().is_some_and(|sample| sample.groups_incomplete.is_some());
    for (name, rule) in rules {
        let (mut own, readings) = (open.remove(&(name, rule.measure)).unwrap_or_default(), scene.read(rule));
        for reading in readings.iter().flatten() {
            if let Some(mut episode) =
                own.remove(&reading.subject).or_else(|| Episode::begin(name, rule, reading, at))
            {
                episode.advance(rule, Some(reading), at);
                episodes.push(episode);
            }
        }
        episodes.extend(own.into_values().map(|mut episode| {
            match readings.is_none() || may_lack_groups && episode.group().is_some() {
                true => episode.advance(rule, None, at),
                false => episode
                    .close("Weir no longer sees what this was about, or the rule no longer matches it.", at),
            }
            episode
        }));
    }
    let orphans = open.into_values().flat_map(HashMap::into_values).map(|mut episode| {
        episode.close("Its rule has been removed, switched off or changed.", at);
        episode
    });
    orphans.chain(episodes).collect()
}
