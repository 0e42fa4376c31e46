//! How far a MirrorMaker 2 copy is behind. It joins no group on its source, so this compares the connector's own
//! offsets with the ends of the source's logs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use weir_base::Scope;
use weir_base::wording::{counted, explained};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::samples::{Sample, read_bounds};
use weir_model::Figure;
use weir_model::connect::{Mirror, MirroredTopic};
use weir_protocol::{TakeOutcome, TopicPartition};

use crate::configuration::{Config, Endpoints, is_among, setting, whole_name_pattern};
use crate::polling::{ConnectCluster, LiveConnector};
use crate::worker::PartitionOffset;

const MAX_TOPICS: usize = 100;
const FLUSH_CAVEAT: &str = "The real lag may be lower. Connect stores its offsets once a minute by default, \
                            and transaction markers are counted although they are never copied.";

pub(super) async fn read_mirror(
    clusters: &Clusters,
    scope: &Scope,
    connect: &ConnectCluster,
    connector: &LiveConnector,
) -> Mirror {
    let unknown = |source_cluster, why: String| Mirror {
        source_cluster,
        lag: Figure::unavailable(why),
        topics: Vec::new(),
    };
    let Some(source) = find_source(clusters, scope, &connector.config) else {
        let why =
            "None of the clusters that you see in Weir has the address in source.cluster.bootstrap.servers.";
        return unknown(None, why.into());
    };
    let source_cluster = Some(source.name.clone());
    let Some(sample) = source.latest_sample() else {
        return unknown(source_cluster, source.why_not_sampled());
    };
    let alias = setting(&connector.config, "source.cluster.alias").unwrap_or("source");
    let copied = match connect.read_offsets(connector).await {
        Ok(offsets) => {
            HashMap::<_, _>::from_iter(offsets.iter().filter_map(|entry| next_to_copy(entry, alias)))
        }
        Err(error) => return unknown(source_cluster, error.detail),
    };

    let filter = TopicFilter::of(&connector.config);
    let is_mirrored = |topic: &str| match &filter {
        Some(filter) => filter.passes(topic),
        None => copied.keys().any(|key: &TopicPartition| *key.topic == *topic),
    };
    let scope = scope.on(&source.name);
    let (visible, hidden): (Vec<_>, Vec<_>) = (sample.topics.values().map(|topic| &topic.metadata))
        .filter(|topic| is_mirrored(&topic.name))
        .partition(|topic| scope.topics.contains(&topic.name));
    if visible.is_empty() {
        return unknown(
            source_cluster,
            format!("The connector copies none of the topics that you see in {}.", source.name),
        );
    }
    let keys = Vec::from_iter(visible.iter().flat_map(|topic| topic.keys()));
    let mut bounds = read_bounds(&source.client, &keys, &source.live_budget()).await;
    let lags = Vec::from_iter(keys.into_iter().map(|key| {
        let next = copied.get(&key).copied().unwrap_or(0);
        // An offset past the end means that the topic was created again, and the mirror starts from its beginning.
        let lag = bounds
            .take_outcome(&key)
            .map(|(start, end)| end - if next > end { start } else { next.max(start) });
        (key, lag)
    }));

    let mut by_topic = BTreeMap::<_, Vec<_>>::new();
    lags.iter().for_each(|lag| by_topic.entry(&*lag.0.topic).or_default().push(lag));
    let mut topics = Vec::from_iter(
        by_topic.into_iter().map(|(topic, lags)| MirroredTopic { topic: topic.to_owned(), lag: sum(&lags) }),
    );
    topics.sort_by_key(|topic| Reverse(topic.lag.value));
    topics.truncate(MAX_TOPICS);
    let lag = sum(&Vec::from_iter(&lags))
        .doubted((!hidden.is_empty()).then_some("This figure leaves out topics that you may not see."))
        .doubted(
            filter
                .is_none()
                .then_some("This figure leaves out topics from which nothing has been copied yet."),
        )
        .doubted(sample.topics_hidden);
    Mirror { source_cluster, lag, topics }
}

/// MirrorMaker gives its consumer the first of these that is set.
pub fn source_servers(config: &Config) -> Option<&str> {
    let names = [
        "source.consumer.bootstrap.servers",
        "consumer.bootstrap.servers",
        "source.cluster.bootstrap.servers",
    ];
    names.iter().find_map(|name| setting(config, name))
}

/// The topics that a mirror would read, if its source were the cluster of this sample.
pub fn copied_topics(config: &Config, sample: Option<&Sample>) -> Endpoints {
    let Some((filter, sample)) = TopicFilter::of(config).zip(sample) else {
        return Endpoints { has_unknown_topics: true, ..Endpoints::default() };
    };
    let names = sample.topics.values().map(|topic| topic.metadata.name.to_string());
    // The cycle that a mirror avoids depends on its replication policy, which may be a class of the user's own.
    let filter = TopicFilter { target_prefix: None, ..filter };
    Endpoints { topics: names.filter(|name| filter.passes(name)).collect(), ..Endpoints::default() }
}

fn find_source(clusters: &Clusters, scope: &Scope, config: &Config) -> Option<Arc<Cluster>> {
    let servers = source_servers(config)?;
    clusters
        .all()
        .into_iter()
        .filter(|cluster| scope.sees_cluster(&cluster.name))
        .find(|cluster| is_among(cluster, servers))
}

/// The connector stores the last offset that it has copied. Those under an earlier alias of its source are kept, and
/// not used.
fn next_to_copy(entry: &PartitionOffset, alias: &str) -> Option<(TopicPartition, i64)> {
    let partition =
        entry.partition.as_ref().filter(|it| it.get("cluster").is_some_and(|cluster| cluster == alias))?;
    let key = TopicPartition {
        topic: partition.get("topic")?.as_str()?.into(),
        partition: partition.get("partition")?.as_i64()?.try_into().ok()?,
    };
    Some((key, entry.offset.as_ref()?.get("offset")?.as_i64()?.saturating_add(1)))
}

fn sum(lags: &[&(TopicPartition, weir_protocol::Result<i64>)]) -> Figure {
    let unread = Vec::from_iter(lags.iter().filter_map(|(key, lag)| Some((key, lag.as_ref().err()?))));
    let doubt = format!(
        "This figure leaves out {} ({}).",
        counted(unread.len(), "partition"),
        explained(unread.iter().copied())
    );
    let total = lags.iter().filter_map(|(_, lag)| lag.as_ref().ok().copied()).reduce(i64::saturating_add);
    match total {
        None => Figure::unavailable(doubt),
        Some(total) => Figure::exact(total)
            .doubted((total > 0).then_some(FLUSH_CAVEAT))
            .doubted((!unread.is_empty()).then_some(&doubt)),
    }
}

/// The topics that MirrorMaker's own filter and replication policy let through.
struct TopicFilter {
    included: regex::Regex,
    excluded: Option<regex::Regex>,
    /// A topic that came from the target is not copied back to it.
    target_prefix: Option<String>,
}

impl TopicFilter {
    /// It is None for a filter of the user's own, and for patterns that only Java reads.
    fn of(config: &Config) -> Option<Self> {
        if setting(config, "topic.filter.class").is_some_and(|class| !class.ends_with("DefaultTopicFilter")) {
            return None;
        }
        let excluded = match setting(config, "topics.exclude").or(setting(config, "topics.blacklist")) {
            None if config.contains_key("topics.exclude") => None,
            patterns => Some(whole_name_pattern(patterns.unwrap_or(r".*\.replica").split(','))?),
        };
        let separator = setting(config, "replication.policy.separator").unwrap_or(".");
        let is_renamed =
            !setting(config, "replication.policy.class").is_some_and(|class| class.contains("Identity"));
        Some(Self {
            included: whole_name_pattern(setting(config, "topics").unwrap_or(".*").split(','))?,
            excluded,
            target_prefix: is_renamed.then(|| {
                format!("{}{separator}", setting(config, "target.cluster.alias").unwrap_or("target"))
            }),
        })
    }

    fn passes(&self, topic: &str) -> bool {
        let is_own =
            topic.ends_with(".internal") && (topic.starts_with("mm2") || topic.contains(".checkpoints."));
        let is_left_out = is_own
            || topic.starts_with("__")
            || topic.starts_with('.')
            || self.excluded.as_ref().is_some_and(|excluded| excluded.is_match(topic))
            || self.target_prefix.as_ref().is_some_and(|prefix| topic.starts_with(prefix));
        self.included.is_match(topic) && !is_left_out
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::configuration::config_of;

    #[test]
    fn offsets_under_another_alias_are_no_progress() {
        let entry = serde_json::json!({"partition": {"cluster": "a", "topic": "t", "partition": 0}, "offset": {"offset": 4}});
        let entry = serde_json::from_value(entry).unwrap();
        assert_eq!(["a", "b"].map(|alias| next_to_copy(&entry, alias).map(|it| it.1)), [Some(5), None]);
    }

    #[test]
    fn the_filter_leaves_out_what_mirror_maker_never_copies() {
        let filter = TopicFilter::of(&config_of(&[("target.cluster.alias", "b")])).unwrap();
        let topics =
            ["orders", "b.orders", "__consumer_offsets", "mm2-offset-syncs.b.internal", "orders.replica"];
        assert_eq!(topics.map(|topic| filter.passes(topic)), [true, false, false, false, false]);

        let filter =
            TopicFilter::of(&config_of(&[("topics", "orders, pay.*"), ("topics.exclude", "pay-test")]))
                .unwrap();
        assert_eq!(
            ["orders-2", "payments", "pay-test"].map(|topic| filter.passes(topic)),
            [false, true, false]
        );
    }
}
