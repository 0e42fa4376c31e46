//! The file of a desired state, read as people type it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_saphyr::Spanned;
use weir_model::acls::{
    Acl, AclOperation, AclPattern, AclPermission, AclResourceType, CLUSTER_RESOURCE, WILDCARD, as_java_writes,
};
use weir_model::amounts::{self, AmountError};
use weir_model::principals::{QUOTA_KEYS, QuotaEntity, limit};
use weir_model::settings::{THROTTLED_REPLICAS, checked_value};
use weir_model::state::State;
use weir_yaml::Word;

use super::connectors::{DesiredConnector, WrittenConnector};
use super::scope::{Scope, within};
use super::subjects::{DesiredSubject, WrittenSubject};

#[derive(Debug, Default, PartialEq)]
pub struct Desired {
    pub scope: Scope,
    pub topics: BTreeMap<String, Topic>,
    pub acls: BTreeSet<Acl>,
    pub quotas: BTreeMap<QuotaEntity, BTreeMap<String, f64>>,
    /// None if the file leaves the section out, and then no subject is read or changed.
    pub subjects: Option<BTreeMap<String, DesiredSubject>>,
    /// Likewise.
    pub connectors: Option<Vec<DesiredConnector>>,
    /// The first line that has each setting.
    pub setting_lines: BTreeMap<String, u64>,
}

#[derive(Debug, PartialEq)]
pub struct Topic {
    pub partitions: i32,
    pub replicas: Option<i32>,
    pub settings: BTreeMap<String, String>,
    /// Without the key, even `--prune` leaves its overrides alone.
    pub has_settings: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    scope: Option<Scope>,
    topics: Option<Vec<Spanned<WrittenTopic>>>,
    acls: Option<Vec<Spanned<WrittenAcl>>>,
    quotas: Option<Vec<Spanned<WrittenQuota>>>,
    subjects: Option<Vec<Spanned<WrittenSubject>>>,
    connectors: Option<Vec<Spanned<WrittenConnector>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenQuota {
    user: Option<String>,
    client_id: Option<String>,
    ip: Option<String>,
    limits: BTreeMap<String, Scalar>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTopic {
    name: String,
    partitions: Scalar,
    replicas: Option<Scalar>,
    settings: Option<BTreeMap<String, Spanned<Scalar>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAcl {
    principal: String,
    host: Option<String>,
    permission: Option<Word<AclPermission>>,
    operation: Word<AclOperation>,
    resource_type: Word<AclResourceType>,
    resource_name: Option<String>,
    pattern: Option<Word<AclPattern>>,
}

/// A number, a boolean or a string, quoted or not, or a list of them.
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(String::new()))
    }
}

macro_rules! as_text {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: de::Error>(self, value: $kind) -> Result<Self, E> {
            Ok(Self(value.to_string().trim().to_owned()))
        }
    )*};
}

impl<'de> Visitor<'de> for Scalar {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let items =
            std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Self(text)| text));
        Ok(Self(items.collect::<Result<Vec<_>, _>>()?.join(",")))
    }
}

/// A setting's value as Kafka takes it.
fn value_of(name: &str, written: &str) -> Result<String, String> {
    let spelt = ["true", "false", "CreateTime", "LogAppendTime"]
        .into_iter()
        .find(|word| word.eq_ignore_ascii_case(written));
    match name {
        "cleanup.policy" | "compression.type" => Ok(written.to_lowercase().replace(' ', "")),
        _ => checked_value(name, spelt.unwrap_or(written))
            .map_err(|error| format!("{name}: \"{written}\" is not {error}")),
    }
}

impl Desired {
    /// The error names the line. It reads none of the files and variables that the file refers to.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = weir_model::text::of_file(bytes)?;
        // The parser skips a further mark, and its positions must be those of this text.
        let source = text.trim_start_matches('\u{feff}');
        let Written { scope, topics, acls, quotas, subjects, connectors } =
            weir_yaml::parse(source.as_bytes())?.ok_or("the file is empty")?;
        let mut desired = Self {
            scope: scope.unwrap_or_default().checked("scope.")?,
            subjects: subjects.is_some().then(BTreeMap::new),
            connectors: connectors.is_some().then(Vec::new),
            ..Self::default()
        };
        add_each(topics, |topic| desired.add_topic(topic))?;
        add_each(acls, |acl| desired.add_acl(acl))?;
        add_each(quotas, |quota| desired.add_quota(quota))?;
        add_each(subjects, |subject| desired.add_subject(subject))?;
        add_each(connectors, |connector| desired.add_connector(connector, source))?;
        Ok(desired)
    }

    /// A file with only subjects and connectors can be applied while the brokers are down.
    pub fn concerns_kafka(&self) -> bool {
        let has_entries = !self.topics.is_empty() || !self.acls.is_empty() || !self.quotas.is_empty();
        has_entries || !self.scope.topics.is_empty() || !self.scope.principals.is_empty()
    }

    fn add_subject(&mut self, written: WrittenSubject) -> Result<(), String> {
        let (name, subject) = written.checked(&self.scope)?;
        let earlier = self.subjects.get_or_insert_default().insert(name.clone(), subject);
        earlier.map_or(Ok(()), |_| Err(format!("the subject {name} is given twice")))
    }

    fn add_connector(&mut self, written: WrittenConnector, source: &str) -> Result<(), String> {
        let connector = written.checked(&self.scope, source)?;
        self.connectors.get_or_insert_default().push(connector);
        Ok(())
    }

    fn add_quota(
        &mut self,
        WrittenQuota { user, client_id, ip, limits }: WrittenQuota,
    ) -> Result<(), String> {
        let user = user.map(|name| name.strip_prefix("User:").unwrap_or(&name).to_owned());
        let entity = QuotaEntity { user, client_id, ip };
        within(
            &self.scope.principals,
            &principal_of(&entity).ok_or("the quota needs a user, a client_id or an ip")?,
            "principals",
        )?;
        let limits = limits.into_iter().map(|(key, Scalar(value))| {
            let key = key.trim().to_lowercase();
            match weir_yaml::nearest(&key, QUOTA_KEYS.into_iter()).filter(|nearest| *nearest != key) {
                Some(nearest) => Err(format!("a quota has no limit `{key}`. Did you mean `{nearest}`?")),
                None => limit(&key, &value).map(|value| (key, value)),
            }
        });
        let earlier = self.quotas.insert(entity.clone(), limits.collect::<Result<_, _>>()?);
        earlier.map_or(Ok(()), |_| Err(format!("the quota of {entity} is given twice")))
    }

    fn add_topic(
        &mut self,
        WrittenTopic { name, partitions, replicas, settings }: WrittenTopic,
    ) -> Result<(), String> {
        let name = name.trim().to_owned();
        let count = |field: &str, Scalar(written): Scalar| match amounts::whole_number(&written) {
            Err(error @ AmountError::AmbiguousComma) => Err(format!("{field} of {name} is not {error}")),
            parsed => parsed
                .ok()
                .and_then(|count| i32::try_from(count).ok())
                .filter(|count| *count > 0)
                .ok_or_else(|| format!("{field} of {name} must be a whole number of 1 or more")),
        };
        let mut topic = Topic {
            partitions: count("partitions", partitions)?,
            replicas: replicas.map(|it| count("replicas", it)).transpose()?,
            settings: BTreeMap::new(),
            has_settings: settings.is_some(),
        };
        for (key, value) in settings.into_iter().flatten() {
            let key = key.trim().to_lowercase();
            self.setting_lines.entry(key.clone()).or_insert(value.referenced.line());
            if THROTTLED_REPLICAS.contains(&key.as_str()) {
                return Err(format!("{key} is managed by reassignments, and can't be set in this file"));
            } else if topic.settings.insert(key.clone(), value_of(&key, &value.value.0)?).is_some() {
                return Err(format!("{name} has {key} twice"));
            }
        }
        within(&self.scope.topics, &name, "topics")?;
        self.topics
            .insert(name.clone(), topic)
            .map_or(Ok(()), |_| Err(format!("the topic {name} is given twice")))
    }

    fn add_acl(&mut self, acl: WrittenAcl) -> Result<(), String> {
        let Word(operation) = acl.operation;
        let Word(resource_type) = acl.resource_type;
        let resource_name = acl
            .resource_name
            .or((resource_type == AclResourceType::Cluster).then(|| CLUSTER_RESOURCE.into()));
        within(&self.scope.principals, &acl.principal, "principals")?;
        self.acls.insert(Acl {
            principal: acl.principal,
            host: acl.host.map_or(WILDCARD.into(), |host| as_java_writes(&host)),
            permission: acl.permission.map_or(AclPermission::Allow, |Word(word)| word),
            operation,
            resource_type,
            resource_name: resource_name.ok_or("the ACL needs a resource_name")?,
            pattern: acl.pattern.map_or(AclPattern::Literal, |Word(word)| word),
        });
        Ok(())
    }

    pub fn check_settings(&self, state: &State) -> Result<(), String> {
        let is_known = |name: &String| {
            state.setting_names.contains(name)
                || state.topics.iter().any(|topic| topic.settings.contains_key(name))
        };
        let unknown =
            self.setting_lines.iter().filter(|(name, _)| !is_known(name)).find_map(|(name, line)| {
                let nearest = weir_yaml::nearest(name, state.setting_names.iter().map(String::as_str))?;
                Some(format!("line {line}: a topic has no setting `{name}`. Did you mean `{nearest}`?"))
            });
        unknown.map_or(Ok(()), Err)
    }
}

/// The name by which `scope.principals` matches a quota.
pub fn principal_of(QuotaEntity { user, client_id, ip }: &QuotaEntity) -> Option<String> {
    [("User", user), ("Client", client_id), ("Ip", ip)]
        .into_iter()
        .find_map(|(kind, name)| Some(format!("{kind}:{}", name.as_ref()?)))
}

fn add_each<T>(
    entries: Option<Vec<Spanned<T>>>,
    mut add: impl FnMut(T) -> Result<(), String>,
) -> Result<(), String> {
    entries.into_iter().flatten().try_for_each(|Spanned { value, referenced, .. }| {
        add(value).map_err(|error| format!("line {}: {error}", referenced.line()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "topics:
  - name: orders
    partitions: 6
    settings:
      retention.ms: 604800000
      cleanup.policy: compact,delete
      preallocate: true
      message.timestamp.type: LogAppendTime
acls:
  - {principal: 'User:a', operation: describe_configs, resource_type: transactional_id, resource_name: '007'}
";

    #[test]
    fn a_file_reads_the_same_however_it_was_typed_and_saved() {
        let clean = Desired::parse(CLEAN.as_bytes()).unwrap();
        for (written, typed) in [
            ("\n", "\r\n"),
            ("topics:", "\u{feff}topics:"),
            (": 6\n", ": \"6\"\n"),
            ("604800000", "7d"),
            ("604800000", "7 days"),
            ("604800000", "604,800,000"),
            ("604800000", "'604800000'"),
            ("compact,delete", "[Compact, DELETE]"),
            ("true", "\"TRUE\""),
            ("LogAppendTime", "logappendtime"),
            ("describe_configs", "DescribeConfigs"),
            ("transactional_id", "TRANSACTIONAL-ID"),
            ("'007'", "007"),
        ] {
            assert_eq!(
                Desired::parse(CLEAN.replace(written, typed).as_bytes()).as_ref(),
                Ok(&clean),
                "{typed}"
            );
        }
    }

    #[test]
    fn a_mistake_gets_its_line_and_what_was_meant() {
        for (written, typed, words) in [
            ("partitions", "partitons", ["line 3", "Did you mean `partitions`?"]),
            ("describe_configs", "raed", ["line 10", "Did you mean `read`?"]),
            (": 6\n", ": six\n", ["line 2", "whole number"]),
            ("604800000", "1,5d", ["retention.ms", "decimals or thousands"]),
            ("acls:", "  - {name: orders, partitions: 1}\nacls:", ["line 9", "twice"]),
            ("acls:", "scope: {topics: [pay*]}\nacls:", ["line 2", "outside scope.topics"]),
        ] {
            let error = Desired::parse(CLEAN.replace(written, typed).as_bytes()).unwrap_err();
            assert!(words.iter().all(|word| error.contains(word)), "{error}");
        }
    }
}
