//! What a connector's configuration says about its plugin, its topics and its group.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use weir_base::opaque::{digest, to_text};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;
use weir_model::changes::Effect;
use weir_model::connect::ConnectorType;
use weir_model::patterns::is_topic_letter;

pub type Config = BTreeMap<String, String>;

pub const CLASS: &str = "connector.class";
pub const NAME: &str = "name";
pub const GROUP_OVERRIDE: &str = "consumer.override.group.id";

/// Connect trims values, and an empty one is as good as none.
pub fn setting<'a>(config: &'a Config, name: &str) -> Option<&'a str> {
    config.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

pub fn class_of(config: &Config) -> &str {
    setting(config, CLASS).unwrap_or_default()
}

/// Pass it the configuration as it is shown, so that no secret can be guessed from the result.
pub fn digest_of(config: &Config) -> String {
    to_text(&digest(&serde_json::json!(config).to_string())[..9])
}

/// Connect also takes a class's simple name, with or without its ending.
fn short_class_of(config: &Config) -> &str {
    class_of(config).rsplit('.').next().unwrap_or_default().trim_end_matches("Connector")
}

pub fn is_mirror(config: &Config) -> bool {
    short_class_of(config) == "MirrorSource"
}

/// What MirrorMaker changes in its target besides writing records.
pub fn mirrored_effects(config: &Config) -> Vec<Effect> {
    let switches: &[(&str, bool, Effect)] = match short_class_of(config) {
        "MirrorCheckpoint" => &[("sync.group.offsets.enabled", false, Effect::MovesOffsets)],
        "MirrorSource" => &[
            ("sync.topic.acls.enabled", true, Effect::ChangesAccess),
            ("sync.topic.configs.enabled", true, Effect::ChangesSettings),
        ],
        _ => &[],
    };
    let is_on =
        |name, default| setting(config, name).map_or(default, |value| !value.eq_ignore_ascii_case("false"));
    switches.iter().filter(|(name, default, _)| is_on(name, *default)).map(|(.., effect)| *effect).collect()
}

/// Compiles Java's regular expressions, which must match a whole name. It is None if one uses what only Java has,
/// such as a lookahead.
pub fn whole_name_pattern<'a>(alternatives: impl Iterator<Item = &'a str>) -> Option<Regex> {
    Regex::new(&format!("^(?:{})$", Vec::from_iter(alternatives.map(str::trim)).join("|"))).ok()
}

/// Where a connector meets Kafka.
#[derive(Clone, Default, PartialEq)]
pub struct Endpoints {
    /// In order of name.
    pub topics: Vec<String>,
    /// True if its configuration names no topic, or has a pattern that could not be worked out.
    pub has_unknown_topics: bool,
    pub dead_letter_topic: Option<String>,
    pub group: Option<String>,
    /// It overrides its worker's bootstrap servers, and not with those of this cluster.
    pub uses_other_cluster: bool,
}

impl Endpoints {
    pub fn of(name: &str, kind: ConnectorType, config: &Config, sample: Option<&Sample>) -> Self {
        let mut finder = TopicFinder { sample, found: BTreeSet::new(), is_incomplete: false };
        let is_sink = kind == ConnectorType::Sink;
        let group =
            is_sink.then(|| setting(config, GROUP_OVERRIDE).map_or(format!("connect-{name}"), String::from));
        if let Some(group) = &group {
            finder.add_sink_topics(config, group);
        } else {
            finder.add_source_topics(config);
            finder.is_incomplete |= finder.found.is_empty();
        }
        Self {
            topics: Vec::from_iter(finder.found),
            has_unknown_topics: finder.is_incomplete,
            dead_letter_topic: setting(config, "errors.deadletterqueue.topic.name")
                .filter(|topic| is_sink && is_topic_name(topic))
                .map(String::from),
            group,
            uses_other_cluster: false,
        }
    }

    pub fn has_topic(&self, topic: &str) -> bool {
        self.topics.iter().chain(&self.dead_letter_topic).any(|own| own == topic)
    }
}

/// The bootstrap servers that a connector uses in place of its worker's.
pub fn overriding_servers(kind: ConnectorType, config: &Config) -> Option<&str> {
    let client = if kind == ConnectorType::Sink { "consumer" } else { "producer" };
    setting(config, &format!("{client}.override.bootstrap.servers"))
}

/// Whether a value of `bootstrap.servers` has one of the cluster's bootstrap addresses or brokers.
pub fn is_among(cluster: &Cluster, servers: &str) -> bool {
    let given: Vec<weir_protocol::Address> =
        servers.split(',').filter_map(|server| server.trim().parse().ok()).collect();
    let sample = cluster.latest_sample();
    let brokers =
        sample.iter().flat_map(|sample| sample.brokers.iter()).filter_map(|broker| broker.address.as_ref());
    cluster.bootstrap.iter().chain(brokers).any(|known| {
        given.iter().any(|given| given.port == known.port && given.host.eq_ignore_ascii_case(&known.host))
    })
}

pub fn are_all_among(cluster: &Cluster, servers: &str) -> bool {
    servers.split(',').all(|server| is_among(cluster, server))
}

fn is_topic_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_topic_letter)
}

struct TopicFinder<'a> {
    sample: Option<&'a Sample>,
    found: BTreeSet<String>,
    is_incomplete: bool,
}

impl TopicFinder<'_> {
    fn add_sink_topics(&mut self, config: &Config, group: &str) {
        self.add_list(setting(config, "topics"));
        match setting(config, "topics.regex").map(|pattern| whole_name_pattern([pattern].into_iter())) {
            Some(Some(pattern)) => self.add_matching(|topic| pattern.is_match(topic)),
            Some(None) => self.is_incomplete = true,
            None => {}
        }
        if self.is_incomplete
            && let Some(group) = self.sample.and_then(|sample| sample.groups.get(group))
        {
            self.found.extend(group.topics.iter().map(|lag| lag.topic.to_string()));
        }
    }

    /// Connect has no common setting for a source's topics. These are the ones that the usual plugins have.
    fn add_source_topics(&mut self, config: &Config) {
        if is_mirror(config) {
            let separator = setting(config, "replication.policy.separator").unwrap_or(".");
            let start = format!("{}{separator}", setting(config, "source.cluster.alias").unwrap_or_default());
            let patterns = setting(config, "topics").unwrap_or(".*").split(',');
            let is_renamed =
                !setting(config, "replication.policy.class").is_some_and(|class| class.contains("Identity"));
            let Some(pattern) = whole_name_pattern(patterns) else { return self.is_incomplete = true };
            return self.add_matching(|topic| {
                let original = if is_renamed { topic.strip_prefix(&start) } else { Some(topic) };
                original.is_some_and(|name| pattern.is_match(name) && !name.ends_with(".internal"))
            });
        }
        // The `topics` of MirrorMaker's other connectors are in its source, and they write to none of them.
        if matches!(short_class_of(config), "MirrorCheckpoint" | "MirrorHeartbeat") {
            return;
        }
        ["topic", "kafka.topic", "topics"].iter().for_each(|name| self.add_list(setting(config, name)));
        if let Some(prefix) = setting(config, "topic.prefix") {
            let start = if is_debezium(config) { format!("{prefix}.") } else { prefix.to_owned() };
            self.add_matching(|topic| topic.starts_with(&start));
        }
    }

    fn add_list(&mut self, list: Option<&str>) {
        for name in list.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
            // It may be a reference to a config provider.
            self.is_incomplete |= !name.is_empty() && !is_topic_name(name);
            self.found.extend(is_topic_name(name).then(|| name.to_owned()));
        }
    }

    fn add_matching(&mut self, matches: impl Fn(&str) -> bool) {
        self.is_incomplete |= self.sample.is_none();
        let topics =
            self.sample.iter().flat_map(|sample| sample.topics.values()).map(|topic| &topic.metadata);
        self.found.extend(
            topics
                .filter(|topic| !topic.internal && matches(&topic.name))
                .map(|topic| topic.name.to_string()),
        );
    }
}

pub fn is_debezium(config: &Config) -> bool {
    class_of(config).starts_with("io.debezium.") || replication_slot(config).is_some()
}

/// The slot that Debezium's connector for PostgreSQL has in the database.
pub struct ReplicationSlot<'a> {
    pub name: &'a str,
    /// Whenever its task stops, as it also does for a restart or an edit.
    pub is_dropped_on_stop: bool,
}

pub fn replication_slot(config: &Config) -> Option<ReplicationSlot<'_>> {
    (short_class_of(config) == "Postgres").then(|| ReplicationSlot {
        name: setting(config, "slot.name").unwrap_or("debezium"),
        is_dropped_on_stop: setting(config, "slot.drop.on.stop")
            .is_some_and(|value| value.eq_ignore_ascii_case("true")),
    })
}

#[cfg(test)]
pub fn config_of(settings: &[(&str, &str)]) -> Config {
    settings.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sink_has_its_listed_topics_and_a_group_named_after_it() {
        let config =
            config_of(&[("topics", "orders, payments,"), ("errors.deadletterqueue.topic.name", "dead")]);
        let endpoints = Endpoints::of("archive", ConnectorType::Sink, &config, None);
        assert_eq!(endpoints.topics, ["orders", "payments"]);
        assert_eq!(endpoints.group.as_deref(), Some("connect-archive"));
        assert!(endpoints.has_topic("dead") && !endpoints.has_unknown_topics);
    }

    #[test]
    fn mirror_maker_has_the_effects_of_what_it_syncs() {
        let source = [(CLASS, "MirrorSourceConnector"), ("sync.topic.acls.enabled", "FALSE")];
        assert_eq!(mirrored_effects(&config_of(&source)), [Effect::ChangesSettings]);
        let checkpoint = config_of(&[
            (CLASS, "MirrorCheckpoint"),
            ("sync.group.offsets.enabled", "true"),
            ("topics", "orders"),
        ]);
        assert_eq!(mirrored_effects(&checkpoint), [Effect::MovesOffsets]);
        assert!(Endpoints::of("checkpoints", ConnectorType::Source, &checkpoint, None).topics.is_empty());
    }

    #[test]
    fn topics_that_can_not_be_worked_out_are_not_taken_for_none() {
        for setting in
            [("topics", "${file:/etc/x:topics}"), ("topics.regex", "(?!a).*"), ("topics.regex", "a.*")]
        {
            let endpoints = Endpoints::of("archive", ConnectorType::Sink, &config_of(&[setting]), None);
            assert!(endpoints.topics.is_empty() && endpoints.has_unknown_topics, "{setting:?}");
        }
    }
}
