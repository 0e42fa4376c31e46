//! Exports a cluster's topics, settings, ACLs and quotas, read live in a few requests.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::access::{checked_patterns, is_among};
use weir_base::wording::listed;
use weir_base::{Error, Instance, Result, Scope};
use weir_changes::Context;
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::replication_factor;
use weir_cluster::topic_settings::settings_unreadable;
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::patterns::Named;
use weir_model::settings::THROTTLED_REPLICAS;
use weir_model::state::{State, StateQuery, TopicState};
use weir_protocol::{ConfigEntry, TopicMetadata};

use crate::acls;
use crate::principals::read_visible;
use crate::settings::TOPICS_PER_REQUEST;

/// Reads what a cluster is set up with.
pub struct StateService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
}

impl StateService {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone() }
    }

    pub async fn find_state(&self, scope: &Scope, cluster: &str, query: StateQuery) -> Result<State> {
        checked_patterns("topics", Named::Plainly, query.topics.as_slice())?;
        let context = Context::new(&self.clusters.find(scope, cluster)?, scope);
        let reading = async move {
            let (mut state, acls, quotas) =
                tokio::try_join!(read_topics(&context, &query), read_acls(&context), read_quotas(&context))?;
            let (quotas, hidden) = quotas.unzip();
            state.notices.extend(hidden.flatten());
            Ok(State { acls: acls.map(|all| all.into_iter().map(Into::into).collect()), quotas, ..state })
        };
        self.instance.tasks.read(reading).await
    }
}

async fn read_acls(context: &Context) -> Result<Option<Vec<weir_model::acls::Acl>>> {
    if !context.scope.has(Permission::AccessRuleRead) {
        return Ok(None);
    }
    let scope = context.scope.working_under(Permission::AccessRuleRead);
    match acls::read_all(context.client(), &context.budget).await {
        Ok(mut entries) => {
            entries.retain(|entry| acls::is_visible(&scope, entry));
            entries.sort_unstable();
            Ok(Some(entries))
        }
        Err(refusal) if matches!(refusal.code, "no_authorizer" | "kafka_denied" | "not_supported") => {
            Ok(None)
        }
        Err(failure) => Err(failure),
    }
}

async fn read_quotas(
    context: &Context,
) -> Result<Option<(Vec<weir_model::principals::Quota>, Option<Notice>)>> {
    if !context.scope.has(Permission::PrincipalRead) {
        return Ok(None);
    }
    match read_visible(context).await {
        Err(refusal) if matches!(refusal.code, "kafka_denied" | "not_supported") => Ok(None),
        read => read.map(Some),
    }
}

async fn read_topics(context: &Context, query: &StateQuery) -> Result<State> {
    let client = context.client();
    let budget = &context.budget;
    let read_metadata =
        || async { client.metadata(budget).await.map_err(|cause| Error::from_kafka("The topics", &cause)) };
    let metadata = read_metadata().await?;
    let is_wanted = |name: &str| is_among(query.topics.as_deref(), name);
    let mut topics = BTreeMap::new();
    for (name, topic) in
        metadata.topics.into_iter().filter(|(name, _)| context.scope.topics.contains(name) && is_wanted(name))
    {
        let topic = topic.map_err(|cause| Error::from_kafka(&format!("The topic {name}"), &cause))?;
        topics.extend((!topic.internal).then_some((name, topic)));
    }
    let names = Vec::from_iter(topics.keys().cloned());
    let overrides = join_all(
        names.chunks(TOPICS_PER_REQUEST).map(|names| client.topic_overrides(names.to_vec(), budget)),
    );
    let (overrides, example) =
        tokio::join!(overrides, client.topic_configs(Vec::from_iter(names.first().cloned()), None, budget));
    let mut overrides = BTreeMap::from_iter(overrides.into_iter().flatten());
    // A topic may have been deleted between the two requests.
    if overrides.values().any(|entries| entries.as_ref().is_err_and(weir_protocol::Error::is_unknown_topic)) {
        let remaining = read_metadata().await?.topics;
        overrides.retain(|name, _| remaining.contains_key(name));
    }
    let mut states = Vec::new();
    let mut sensitive = Vec::new();
    for (name, entries) in overrides {
        let entries = entries.map_err(|cause| settings_unreadable(&name, &cause))?;
        sensitive.extend(
            entries.iter().filter(|entry| entry.sensitive).map(|entry| format!("{} of {name}", entry.name)),
        );
        states.extend(topics.get(&name).map(|topic| state_of(topic, entries)));
    }
    let left_out = (!sensitive.is_empty()).then(|| {
        Notice::new("sensitive", format!("Sensitive settings are left out: {}.", listed(sensitive)))
    });
    let setting_names = example.into_values().flatten().flatten().map(|entry| entry.name).collect();
    Ok(State { topics: states, acls: None, quotas: None, setting_names, notices: Vec::from_iter(left_out) })
}

fn state_of(topic: &TopicMetadata, overrides: Vec<ConfigEntry>) -> TopicState {
    let settings = overrides.into_iter().filter(|entry| !THROTTLED_REPLICAS.contains(&entry.name.as_str()));
    TopicState {
        name: topic.name.to_string(),
        partitions: topic.partitions.len() as i32,
        replicas: replication_factor(topic) as i32,
        settings: settings.filter_map(|entry| Some((entry.name, entry.value?))).collect(),
    }
}
