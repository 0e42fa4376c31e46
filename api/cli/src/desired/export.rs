//! Writes a cluster's state as the file of a desired state.

use std::collections::BTreeMap;

use serde::Serialize;
use weir_model::acls::{AclPattern, AclPermission, OpenAcl, WILDCARD};
use weir_model::principals::Quota;
use weir_model::state::{State, TopicState};

use super::connectors::ConnectorEntry;
use super::scope::Scope;
use super::subjects::SubjectEntry;

/// A part that was not asked for, or is left out, is None.
#[derive(Default, Serialize)]
pub struct Exported {
    #[serde(flatten)]
    pub kafka: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subjects: Option<Vec<SubjectEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connectors: Option<Vec<ConnectorEntry>>,
}

#[derive(Serialize)]
struct File<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'a Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topics: Option<Vec<TopicEntry<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acls: Option<Vec<AclEntry<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    quotas: Vec<QuotaEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subjects: Option<&'a [SubjectEntry]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    connectors: Option<&'a [ConnectorEntry]>,
}

#[derive(Serialize)]
struct TopicEntry<'a> {
    name: &'a str,
    partitions: i32,
    replicas: i32,
    settings: BTreeMap<&'a str, Value<'a>>,
}

/// A field that has its default is left out.
#[derive(Serialize)]
struct AclEntry<'a> {
    principal: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission: Option<&'a str>,
    operation: &'a str,
    resource_type: &'a str,
    resource_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a str>,
}

#[derive(Serialize)]
struct QuotaEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    client_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ip: Option<&'a str>,
    limits: BTreeMap<&'a str, Value<'a>>,
}

/// A whole number is written as people write it, with neither quotes nor a decimal point.
#[derive(Serialize)]
#[serde(untagged)]
enum Value<'a> {
    Whole(i64),
    Decimal(f64),
    Text(&'a str),
}

/// The text has no line break at its end.
pub fn to_yaml(scope: &Scope, exported: &Exported) -> Result<String, serde_saphyr::SerializeError> {
    let state = exported.kafka.as_ref();
    let topics = state.filter(|_| scope.asks_for_topics()).map(|state| &state.topics);
    let acls = state.and_then(|state| state.acls.as_ref());
    let quotas = state.and_then(|state| state.quotas.as_ref());
    let file = File {
        scope: (!scope.is_empty()).then_some(scope),
        topics: topics.map(|topics| topics.iter().map(topic_entry).collect()),
        acls: acls.map(|acls| acls.iter().map(acl_entry).collect()),
        quotas: quotas.into_iter().flatten().map(quota_entry).collect(),
        subjects: exported.subjects.as_deref(),
        connectors: exported.connectors.as_deref(),
    };
    // Without block scalars each setting is on one line, however long it is.
    let options = serde_saphyr::ser_options! { compact_list_indent: false, prefer_block_scalars: false };
    let yaml = serde_saphyr::to_string_with_options(&file, options)?;
    Ok(yaml.trim_end_matches('\n').to_owned())
}

fn topic_entry(topic: &TopicState) -> TopicEntry<'_> {
    TopicEntry {
        name: &topic.name,
        partitions: topic.partitions,
        replicas: topic.replicas,
        settings: topic.settings.iter().map(|(name, value)| (name.as_str(), setting_value(value))).collect(),
    }
}

fn setting_value(text: &str) -> Value<'_> {
    match text.parse::<i64>() {
        Ok(number) if number.to_string() == text => Value::Whole(number),
        _ => Value::Text(text),
    }
}

fn acl_entry(acl: &OpenAcl) -> AclEntry<'_> {
    AclEntry {
        principal: &acl.principal,
        permission: (acl.permission != AclPermission::Allow).then_some(acl.permission.as_str()),
        operation: acl.operation.as_str(),
        resource_type: acl.resource_type.as_str(),
        resource_name: &acl.resource_name,
        pattern: (acl.pattern != AclPattern::Literal).then_some(acl.pattern.as_str()),
        host: (acl.host != WILDCARD).then_some(acl.host.as_str()),
    }
}

fn quota_entry(quota: &Quota) -> QuotaEntry<'_> {
    QuotaEntry {
        user: quota.entity.user.as_deref(),
        client_id: quota.entity.client_id.as_deref(),
        ip: quota.entity.ip.as_deref(),
        limits: quota.limits.iter().map(|(key, limit)| (key.as_str(), limit_value(*limit))).collect(),
    }
}

fn limit_value<'a>(limit: f64) -> Value<'a> {
    limit.to_string().parse::<i64>().map_or(Value::Decimal(limit), Value::Whole)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use weir_model::acls::{Acl, AclOperation, AclResourceType};
    use weir_model::principals::QuotaEntity;

    use super::super::file::Desired;
    use super::*;

    fn acl(name: &str) -> Acl {
        Acl {
            principal: format!("User:{name}"),
            host: WILDCARD.into(),
            permission: AclPermission::Deny,
            operation: AclOperation::Read,
            resource_type: AclResourceType::Group,
            resource_name: name.into(),
            pattern: AclPattern::Literal,
        }
    }

    fn state(topic: &str, value: &str, name: &str) -> State {
        let settings = BTreeMap::from([("some.setting".to_owned(), value.to_owned())]);
        let entity = QuotaEntity { client_id: Some(name.into()), ..QuotaEntity::default() };
        let limits = [("producer_byte_rate".to_owned(), 10240.0), ("request_percentage".to_owned(), 12.5)];
        State {
            topics: vec![TopicState { name: topic.into(), partitions: 6, replicas: 3, settings }],
            acls: Some(vec![acl(name).into()]),
            quotas: Some(vec![Quota { entity, limits: limits.into() }]),
            setting_names: Vec::new(),
            notices: Vec::new(),
        }
    }

    fn yaml_of(scope: &Scope, state: State) -> String {
        to_yaml(scope, &Exported { kafka: Some(state), ..Exported::default() }).unwrap()
    }

    fn assert_reads_back(topic: &str, value: &str, name: &str) {
        let state = state(topic, value, name);
        let yaml = yaml_of(&Scope::default(), state.clone());
        let read = Desired::parse(yaml.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
        let quota = &state.quotas.as_ref().unwrap()[0];
        assert_eq!(read.topics[topic].settings, state.topics[0].settings, "{yaml}");
        assert_eq!(read.acls, BTreeSet::from([acl(name)]), "{yaml}");
        assert_eq!(read.quotas, BTreeMap::from([(quota.entity.clone(), quota.limits.clone())]), "{yaml}");
    }

    #[test]
    fn text_that_yaml_could_mistake_reads_back_the_same() {
        let long = "a word ".repeat(30) + "more";
        let like_other_types = [
            "010", "10", "-1", "0x1F", "1_000", "1e3", "0.50", ".inf", "infinity", "true", "no", "null", "~",
        ];
        let like_syntax = ["*", "a: b", "a #b", "- a", "[a]", "'a'", "\"a\\\"", "<<", "---", "<default>"];
        let with_spaces = ["a\u{a0}b", "a\nb", "a\r\nb", "a\tb", "a\u{2028}b", long.as_str()];
        for text in like_other_types.into_iter().chain(like_syntax).chain(with_spaces) {
            assert_reads_back(text, text, text);
        }
    }

    #[test]
    fn a_name_keeps_the_spaces_at_its_ends() {
        for name in ["", " a ", "\u{a0}a\u{a0}", "a\n", "\u{feff}a"] {
            assert_reads_back("orders", "1", name);
        }
    }

    #[test]
    fn the_scope_is_kept_and_defaults_and_needless_quotes_are_left_out() {
        let scope =
            Scope { topics: vec!["orders*".into()], principals: vec!["*".into()], ..Scope::default() };
        let yaml = yaml_of(&scope, state("orders", "604800000", "billing"));
        assert_eq!(Desired::parse(yaml.as_bytes()).unwrap().scope, scope);
        let lines = Vec::from_iter(yaml.lines().map(str::trim));
        for line in ["- name: orders", "some.setting: 604800000", "producer_byte_rate: 10240"] {
            assert!(lines.contains(&line), "{yaml}");
        }
        assert!(!yaml.contains("host") && !yaml.contains("pattern"), "{yaml}");
    }
}
