//! The topic that a subject is named after: finding it, the groups that read it, and what its records hold.

mod spread;
mod trial;
mod usage;

use std::sync::Arc;
use std::time::Duration;

use weir_base::Scope;
use weir_base::wording::sentence;
use weir_changes::Findings;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{Sample, could_be_topic_name, look_up_topics};
use weir_formats::schemas::{split_context, topic_of};
use weir_model::access::Permission;
use weir_protocol::{Budget, TopicMetadata};

pub(crate) use self::spread::{Coverage, records};
pub(crate) use self::trial::{NoTrial, Trial, try_on_records};
pub(crate) use self::usage::{RecordUsage, find_usage};

const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) enum SubjectTopic {
    /// The subject is not named after a topic, so its records may be in any.
    Unnamed,
    Absent(String),
    /// Kafka could not be asked. The cause is a lowercase phrase.
    Unreadable {
        name: String,
        cause: String,
    },
    Found(Arc<TopicMetadata>),
}

/// The topic in `TOPIC-key`, `TOPIC-value` or `TOPIC-record.Name`. The last is only a guess until the topic is found.
pub(crate) fn topic_in_name(subject: &str) -> Option<&str> {
    let before_record_name = || {
        let (topic, record) = split_context(subject).map_or(subject, |(_, name)| name).rsplit_once('-')?;
        let is_record_name = record.starts_with(char::is_alphabetic)
            && record.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '.' | '_'));
        is_record_name.then_some(topic)
    };
    topic_of(subject).map(|(topic, _)| topic).or_else(before_record_name)
}

/// The subject's topic, if the sample has it.
pub(crate) fn sampled_topic(sample: Option<&Sample>, subject: &str) -> Option<String> {
    let topic = topic_in_name(subject)?;
    sample?.topics.contains_key(topic).then(|| topic.to_owned())
}

impl SubjectTopic {
    /// It asks Kafka, unless the sampler has found it to be down. The caller must be able to see the subject.
    pub async fn find(cluster: &Cluster, subject: &str) -> Self {
        let Some(name) = topic_in_name(subject).filter(|name| could_be_topic_name(name)) else {
            return Self::Unnamed;
        };
        let is_guess = topic_of(subject).is_none();
        let outage = match &*cluster.sampled.borrow() {
            Some(Ok(sample)) => sample.outage.clone(),
            Some(Err(cause)) => Some(cause.clone()),
            None => None,
        };
        let found = match outage {
            Some(cause) => Some(Err(cause)),
            None => {
                let budget = Budget::new(LOOK_UP_TIMEOUT);
                look_up_topics(&cluster.client, [name.into()].into(), &budget).await.remove(name)
            }
        };
        let is_unsampled = cluster.latest_sample().is_some_and(|sample| !sample.topics.contains_key(name));
        match found {
            Some(Ok(topic)) => Self::Found(topic),
            Some(Err(cause)) if !(cause.is_unknown_topic() || (is_guess && is_unsampled)) => {
                Self::Unreadable { name: name.to_owned(), cause: cause.to_string() }
            }
            _ if is_guess => Self::Unnamed,
            _ => Self::Absent(name.to_owned()),
        }
    }

    /// Its name, if it exists as far as Weir knows.
    pub fn existing(&self, cluster: &Cluster, subject: &str) -> Option<String> {
        match self {
            Self::Found(topic) => Some(topic.name.to_string()),
            Self::Unreadable { .. } => sampled_topic(cluster.latest_sample().as_deref(), subject),
            Self::Unnamed | Self::Absent(_) => None,
        }
    }
}

/// Every group that reads the topic, from the sample. They are filtered for each reader by `visible_groups`.
pub(crate) fn groups_reading(
    cluster: &Cluster,
    scope: &Scope,
    topic: Option<&str>,
    findings: &mut Findings,
) -> Vec<String> {
    let Some(topic) = topic else { return Vec::new() };
    let Some(sample) = cluster.latest_sample() else {
        findings.note(
            "groups_incomplete",
            "Weir has not read the cluster yet, so it can't list the topic's consumer groups.",
        );
        return Vec::new();
    };
    let outage = sample
        .outage
        .as_ref()
        .map(|cause| sentence(format!("the consumer groups shown may be out of date: {cause}")));
    if let Some(why) = outage.or(sample.groups_incomplete.clone()) {
        findings.note("groups_incomplete", why);
    }
    let scope = scope.working_under(Permission::SubscriptionRead);
    if !scope.groups.is_all() || !scope.topics.contains(topic) {
        findings.note(
            "groups_hidden",
            "Only the groups that you may see are listed. Others may read this topic too.",
        );
    }
    let readers = sample.groups.iter().filter(|(_, group)| group.on(topic).is_some());
    readers.map(|(name, _)| name.to_string()).collect()
}

/// The right to see a schema gives no right to see a group.
pub(crate) fn visible_groups(scope: &Scope, topic: Option<&str>, groups: &[String]) -> Vec<String> {
    let scope = scope.working_under(Permission::SubscriptionRead);
    let sees_topic = topic.is_some_and(|topic| scope.topics.contains(topic));
    groups.iter().filter(|group| sees_topic && scope.groups.contains(group)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_naming_strategy_gives_its_topic() {
        for (subject, topic) in [
            ("pay-eu-value", Some("pay-eu")),
            (":.test:pay-eu-key", Some("pay-eu")),
            ("pay-eu-shop.Refund", Some("pay-eu")),
            ("shop.Refund", None),
            ("shop/pay-eu/refund.proto", None),
        ] {
            assert_eq!(topic_in_name(subject), topic, "{subject}");
        }
    }
}
