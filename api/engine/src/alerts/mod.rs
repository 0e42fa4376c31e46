//! Alerts: rules are read against each outlook, an episode follows each one that holds, and notifications go out
//! through a queue in the store.

mod channels;
mod delivery;
mod episode;
mod evaluation;
mod health;
mod messages;
mod readings;
mod rules;
mod sending;
mod silences;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(crate) use channels::{Destination, StoredChannel};
pub(crate) use delivery::keep_delivering;
pub(crate) use evaluation::Evaluator;
pub(crate) use health::{ChannelStates, Evaluation};
pub(crate) use messages::ApprovalRequest;
pub(crate) use rules::StoredRule;
pub(crate) use silences::StoredSilence;
use weir_model::access::Permission;
use weir_model::alerts::{Alert, AlertFilter, AlertRuleDefinition, AlertState, ChannelDefinition};
use weir_model::promises::Concern;
use weir_model::{ListQuery, Notice, Page};

use self::episode::Episode;
use crate::clusters::{Cluster, Estate};
use crate::database::{PATIENCE, from_stored};
use crate::paging::{self, Listed, SortValue};
use crate::wording::{grouped, quoted};
use crate::{Engine, Error, Result, Scope, now_ms};

const PAST: &str = "past";
const PAST_LISTED: i64 = 2000;

/// The rules and channels of weir.yaml.
#[derive(Default)]
pub struct AlertOptions {
    rules: BTreeMap<String, AlertRuleDefinition>,
    channels: BTreeMap<String, Destination>,
}

impl AlertOptions {
    /// The error is a sentence that starts with the field.
    pub fn add_channel(&mut self, name: &str, definition: ChannelDefinition) -> Result<()> {
        check_name(name, self.channels.contains_key(name))?;
        self.channels.insert(name.to_owned(), Destination::new(definition, None)?);
        Ok(())
    }

    /// Likewise. Its channels must have been added.
    pub fn add_rule(&mut self, name: &str, definition: AlertRuleDefinition) -> Result<()> {
        check_name(name, self.rules.contains_key(name))?;
        let rule = rules::checked(definition, |channel| {
            self.channels.get(channel).is_some_and(|known| known.role().takes_alerts)
        })?;
        self.rules.insert(name.to_owned(), rule);
        Ok(())
    }
}

fn check_name(name: &str, is_taken: bool) -> Result<()> {
    weir_model::names::check_slug(name).map_err(|mend| Error::invalid(format!("name: {mend}.")))?;
    if is_taken { Err(Error::invalid("name: it is given twice.")) } else { Ok(()) }
}

fn from_configuration(what: &str) -> Error {
    Error::new(
        crate::ErrorKind::Conflict,
        "from_configuration",
        format!("This {what} comes from weir.yaml. Change it there."),
    )
}

/// Those that the caller may see, and whether older ones were left out.
async fn episodes(cluster: &Cluster, scope: &Scope, is_past: bool) -> Result<(Vec<Episode>, bool)> {
    let id = cluster.id.clone();
    let rows = cluster
        .database
        .run(move |store| if is_past { store.past_alerts(&id, PAST_LISTED) } else { store.open_alerts(&id) })
        .await?;
    let mut episodes = rows.iter().map(|row| from_stored(&row.episode)).collect::<Result<Vec<Episode>>>()?;
    episodes.retain(|episode| scope.has_on(Permission::AlertRead, &episode.about.reach));
    Ok((episodes, is_past && rows.len() as i64 == PAST_LISTED))
}

async fn open_episodes(cluster: &Cluster, scope: &Scope) -> Result<Vec<Episode>> {
    Ok(episodes(cluster, scope, false).await?.0)
}

fn present<'a>(cluster: &Cluster, episodes: impl IntoIterator<Item = &'a Episode>) -> Vec<Alert> {
    let (directory, now) = (cluster.keeper.latest(), now_ms());
    let present = |episode: &Episode| {
        episode.present(&cluster.name, directory.silenced_until(&cluster.id, episode, now))
    };
    episodes.into_iter().map(present).collect()
}

/// What alerting has to say on a cluster's front page.
pub(crate) struct Overview {
    /// Those that have fired, have not ended and are not silenced.
    pub raised: Vec<Alert>,
    /// Alerting's own.
    pub faults: Vec<Concern>,
    /// The faults again, since those may be on another page of a list, and the silences.
    pub notices: Vec<Notice>,
}

/// It does not wait for a database that is in trouble.
pub(crate) async fn overview(estate: &Estate, cluster: &Cluster, scope: &Scope) -> Overview {
    let open = tokio::time::timeout(PATIENCE, open_episodes(cluster, scope)).await.ok().and_then(Result::ok);
    let unread = open
        .is_none()
        .then(|| Notice::new("alerts_unread", "Weir's database does not answer, so alerts are left out."));
    let (open, faults) = (open.unwrap_or_default(), health::faults(estate, cluster, scope));
    let mut raised = present(cluster, open.iter().filter(|episode| episode.has_fired()));
    raised.retain(|alert| alert.silenced_until.is_none());
    let notices =
        faults.iter().map(health::as_notice).chain(unread).chain(silences::notices(cluster, scope, &open));
    Overview { raised, notices: notices.collect(), faults }
}

impl Engine {
    pub async fn list_alerts(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &AlertFilter,
        query: &ListQuery,
    ) -> Result<Page<Alert>> {
        let (cluster, word) = (self.cluster(scope, cluster)?, filter.state.as_deref());
        let state = word.filter(|word| *word != PAST).map(|word| {
            let known = Vec::from_iter(AlertState::ALL.iter().map(|state| state.as_str())).join(", ");
            AlertState::parse(word).ok_or_else(|| {
                Error::invalid(format!("state: {} is not one of {PAST}, {known}.", quoted(word)))
            })
        });
        let state = state.transpose()?;
        let (episodes, is_cut) =
            episodes(&cluster, scope, word == Some(PAST) || state >= Some(AlertState::Resolved)).await?;
        let mut alerts = present(&cluster, &episodes);
        alerts.retain(|alert| {
            state.is_none_or(|state| state == alert.state)
                && (filter.group.is_none() || filter.group == alert.group)
        });
        let mut page = paging::page(alerts, query, Clone::clone)?;
        let cut = || {
            let message = format!("Only the cluster's last {} alerts are looked at.", grouped(PAST_LISTED));
            Notice::new("alerts_cut", message)
        };
        let faults = health::faults(&self.estate, &cluster, scope);
        page.notices.extend(faults.iter().map(health::as_notice).chain(is_cut.then(cut)));
        Ok(page)
    }
}

impl Listed for Alert {
    const FIELDS: &[&str] = &["urgency", "rule", "started_at"];
    const DEFAULT_SORT: &str = "-urgency";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.title, &self.id, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match (field, self.ended_at) {
            ("rule", _) => SortValue::text(&self.rule),
            ("urgency", Some(ended_at)) => SortValue::number(ended_at.timestamp_millis()),
            ("urgency", None) => SortValue::number(
                self.severity
                    .map_or(0, |severity| 2 * severity as i64 + i64::from(self.silenced_until.is_none())),
            ),
            _ => SortValue::number(self.started_at.timestamp_millis()),
        }
    }

    fn matches(&self, search: &paging::Search) -> bool {
        [&self.title, &self.detail, &self.rule]
            .into_iter()
            .chain(&self.fired_as)
            .chain(&self.team)
            .any(|text| search.finds(text))
    }
}
