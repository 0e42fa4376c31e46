//! The alerting service, and its lists of alerts.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_base::database::{LIST_QUERY_TIMEOUT, from_stored};
use weir_base::definitions::DefinitionKinds;
use weir_base::paging::{self, Listed, Search, SortValue};
use weir_base::rotation::Rotating;
use weir_base::time::now_ms;
use weir_base::web::HttpClient;
use weir_base::wording::{grouped, quoted};
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::supervision::ClusterSubject;
use weir_model::access::Permission;
use weir_model::alerts::{Alert, AlertFilter, AlertRuleDefinition, AlertState, ChannelDefinition};
use weir_model::promises::Concern;
use weir_model::{ListQuery, Notice, Page};

use crate::channels::StoredChannel;
use crate::destination::ChannelDestination;
use crate::health::{self, ChannelStates, EvaluationStatus};
use crate::lifecycle::StoredAlert;
use crate::measurements::MeasureSource;
use crate::rules::{self, StoredRule};
use crate::silences::{self, StoredSilence, silenced_until};

const PAST: &str = "past";
const MAX_PAST_ALERTS: i64 = 2000;

/// The rules and channels of weir.yaml.
#[derive(Default)]
pub struct AlertOptions {
    pub(crate) rules: BTreeMap<String, AlertRuleDefinition>,
    pub(crate) channels: BTreeMap<String, Rotating<ChannelDestination>>,
}

impl AlertOptions {
    /// The error's message starts with the name of the invalid field.
    /// `read` is called again whenever a file that it has read changes.
    pub fn add_channel(
        &mut self,
        name: &str,
        read: impl Fn() -> Result<ChannelDefinition, String> + Send + Sync + 'static,
    ) -> Result<()> {
        check_name(name, self.channels.contains_key(name))?;
        let channel =
            Rotating::new(move || ChannelDestination::new(read()?, None).map_err(|error| error.detail));
        self.channels.insert(name.to_owned(), channel.map_err(Error::invalid)?);
        Ok(())
    }

    /// The rule's channels must be added first. The error's message starts with the name of the invalid
    /// field.
    pub fn add_rule(&mut self, name: &str, definition: AlertRuleDefinition) -> Result<()> {
        check_name(name, self.rules.contains_key(name))?;
        let rule = rules::checked_rule(definition, |channel| {
            self.channels.get(channel).is_some_and(|known| known.current().role().takes_alerts)
        })?;
        self.rules.insert(name.to_owned(), rule);
        Ok(())
    }
}

pub(crate) fn check_name(name: &str, is_taken: bool) -> Result<()> {
    weir_model::names::check_slug(name).map_err(|advice| Error::invalid(format!("name: {advice}.")))?;
    if is_taken { Err(Error::invalid("name: it is given twice.")) } else { Ok(()) }
}

pub(crate) fn from_configuration(what: &str) -> Error {
    Error::new(
        ErrorKind::Conflict,
        "from_configuration",
        format!("This {what} comes from weir.yaml. Change it there."),
    )
}

/// Returns the alerts that the caller may see, and whether older ones were left out. They are the open ones, or else
/// those that have ended since `ended_since`.
async fn load_alerts(
    cluster: &Cluster,
    scope: &Scope,
    ended_since: Option<i64>,
) -> Result<(Vec<StoredAlert>, bool)> {
    let id = cluster.id.clone();
    let read = move |store: &weir_store::Store| match ended_since {
        Some(since) => store.past_alerts(&id, since, MAX_PAST_ALERTS),
        None => store.open_alerts(&id),
    };
    let rows = cluster.instance.database.run(read).await?;
    let mut alerts =
        rows.iter().map(|row| from_stored(&row.episode)).collect::<Result<Vec<StoredAlert>>>()?;
    alerts.retain(|alert| scope.has_on(Permission::AlertRead, &alert.description.affected_names));
    // An alert about a whole Connect cluster names no connector that could hide it.
    alerts.retain(|alert| alert.subject.connect_name().is_none() || scope.has(Permission::ConnectorRead));
    Ok((alerts, ended_since.is_some() && rows.len() as i64 == MAX_PAST_ALERTS))
}

pub(crate) async fn load_open_alerts(cluster: &Cluster, scope: &Scope) -> Result<Vec<StoredAlert>> {
    Ok(load_alerts(cluster, scope, None).await?.0)
}

/// The alerts that have fired and were open at some time since then. The flag is false if older ones were left out.
pub async fn alerts_fired_since(cluster: &Cluster, scope: &Scope, since: i64) -> Result<(Vec<Alert>, bool)> {
    let mut alerts = load_open_alerts(cluster, scope).await?;
    let (ended, is_truncated) = load_alerts(cluster, scope, Some(since)).await?;
    // One may have ended between the two reads.
    alerts.retain(|open| open.has_fired() && ended.iter().all(|ended| ended.id != open.id));
    Ok((present(cluster, alerts.iter().chain(&ended)), !is_truncated))
}

pub(crate) fn present<'a>(
    cluster: &Cluster,
    alerts: impl IntoIterator<Item = &'a StoredAlert>,
) -> Vec<Alert> {
    let definitions = cluster.instance.definition_cache.latest();
    let now = now_ms();
    let present = |alert: &StoredAlert| {
        alert.present(&cluster.name, silenced_until(&definitions, &cluster.id, alert, now))
    };
    alerts.into_iter().map(present).collect()
}

/// What alerting shows on a cluster's front page.
pub struct AlertOverview {
    /// The alerts that have fired, have not ended and are not silenced.
    pub raised: Vec<Alert>,
    /// Failures of alerting itself.
    pub faults: Vec<Concern>,
    /// Notices of the silences, and of the faults, which may otherwise be on another page of a list.
    pub notices: Vec<Notice>,
}

/// If the database is slow or down, the alerts are left out, so that the page still loads.
pub async fn alert_overview(service: &Alerts, cluster: &Cluster, scope: &Scope) -> AlertOverview {
    let open = tokio::time::timeout(LIST_QUERY_TIMEOUT, load_open_alerts(cluster, scope))
        .await
        .ok()
        .and_then(Result::ok);
    let unread = open
        .is_none()
        .then(|| Notice::new("alerts_unread", "Weir's database does not answer, so alerts are left out."));
    let open = open.unwrap_or_default();
    let faults = health::faults(service, cluster, scope);
    let mut raised = present(cluster, open.iter().filter(|alert| alert.has_fired()));
    raised.retain(|alert| alert.silenced_until.is_none());
    let notices =
        faults.iter().map(health::as_notice).chain(unread).chain(silences::notices(cluster, scope, &open));
    AlertOverview { raised, notices: notices.collect(), faults }
}

pub struct Alerts {
    pub(crate) instance: Arc<Instance>,
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) options: AlertOptions,
    pub(crate) measure_sources: Vec<Box<dyn MeasureSource>>,
    /// It is at most a second old, while the database answers.
    pub(crate) channel_cache: parking_lot::RwLock<ChannelStates>,
    /// Where the links in notifications lead. It has no slash at its end.
    pub(crate) public_url: String,
    pub(crate) deliveries: prometheus::IntCounterVec,
    /// It is made when the first notification is sent.
    http: std::sync::OnceLock<Result<HttpClient, String>>,
}

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add::<StoredRule>();
    kinds.add::<StoredChannel>();
    kinds.add::<StoredSilence>();
}

impl ClusterSubject for Alerts {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(parking_lot::Mutex::new(EvaluationStatus::new()));
    }
}

impl Alerts {
    pub fn new(
        clusters: &Arc<Clusters>,
        options: AlertOptions,
        measure_sources: Vec<Box<dyn MeasureSource>>,
        public_url: String,
    ) -> Result<Self> {
        let instance = clusters.instance.clone();
        Ok(Self {
            deliveries: instance.metrics.counter(
                "weir_alert_deliveries_total",
                "Calls to alert channels.",
                &["channel", "outcome"],
            )?,
            instance,
            clusters: clusters.clone(),
            options,
            measure_sources,
            channel_cache: Default::default(),
            public_url,
            http: Default::default(),
        })
    }

    pub(crate) fn web(&self) -> Result<&HttpClient, String> {
        self.http.get_or_init(|| HttpClient::new(&[])).as_ref().map_err(Clone::clone)
    }

    pub async fn list_alerts(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &AlertFilter,
        query: &ListQuery,
    ) -> Result<Page<Alert>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let requested = filter.state.as_deref();
        let state = requested.filter(|requested| *requested != PAST).map(|requested| {
            let known = Vec::from_iter(AlertState::ALL.iter().map(|state| state.as_str())).join(", ");
            AlertState::parse(requested).ok_or_else(|| {
                Error::invalid(format!("state: {} is not one of {PAST}, {known}.", quoted(requested)))
            })
        });
        let state = state.transpose()?;
        let is_past = requested == Some(PAST) || state >= Some(AlertState::Resolved);
        let (stored, is_truncated) = load_alerts(&cluster, scope, is_past.then_some(0)).await?;
        let mut alerts = present(&cluster, &stored);
        alerts.retain(|alert| {
            state.is_none_or(|state| state == alert.state)
                && (filter.group.is_none() || filter.group == alert.group)
        });
        let mut page = paging::page(alerts, query, Clone::clone)?;
        let truncation_notice = || {
            let message =
                format!("Only the cluster's last {} alerts are included.", grouped(MAX_PAST_ALERTS));
            Notice::new("alerts_cut", message)
        };
        let faults = health::faults(self, &cluster, scope);
        page.notices.extend(faults.iter().map(health::as_notice).chain(is_truncated.then(truncation_notice)));
        Ok(page)
    }
}

impl Listed<Alerts> for Alert {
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

    fn matches(&self, search: &Search) -> bool {
        [&self.title, &self.detail, &self.rule]
            .into_iter()
            .chain(&self.fired_as)
            .chain(&self.team)
            .chain(&self.connect)
            .any(|text| search.finds(text))
    }
}
