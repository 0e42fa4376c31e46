//! Lists ACL entries and checks access against them. They are read live.

mod change;
mod effects;
mod evaluate;
mod hosts;
mod stored;

use std::net::IpAddr;
use std::sync::Arc;

use weir_base::paging::{self, Listed, Search, SortValue};
use weir_base::wording::{listed, quoted};
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_changes::Changes;
use weir_cluster::acl_codes::acl_from_kafka;
use weir_cluster::clusters::Clusters;
pub(crate) use weir_cluster::visibility::{is_visible, names_covered_by};
use weir_model::acls::{
    AccessDecision, AccessQuestion, AccessVerdict, Acl, AclFilter, AclOperation, AclPattern, AclResourceType,
    CLUSTER_RESOURCE, WILDCARD, as_java_writes,
};
use weir_model::patterns::{is_topic_letter, looks_like_a_list};
use weir_model::{ListQuery, Notice, Page};
use weir_protocol::{Budget, Client, ErrorCode};

pub(crate) use self::change::ChangeAcls;
use self::evaluate::{AclDecision, AclIndex, applies_to};
use self::hosts::{HostMatcher, NO_RANGES};

/// Reads and changes Kafka's ACLs.
pub struct AclService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl AclService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }

    pub async fn list_acls(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &AclFilter,
        query: &ListQuery,
    ) -> Result<Page<Acl>> {
        fn is<T: PartialEq>(wanted: &Option<T>, value: &T) -> bool {
            wanted.as_ref().is_none_or(|wanted| wanted == value)
        }
        let (mut entries, hosts) = self.read_acls(scope, cluster).await?;
        let principal = filter
            .principal
            .as_ref()
            .map(|name| if name.contains(':') { name.clone() } else { format!("User:{name}") });
        entries.retain(|entry| {
            is_visible(scope, entry)
                && is(&principal, &entry.principal)
                && is(&filter.host.as_deref().map(as_java_writes), &as_java_writes(&entry.host))
                && is(&filter.permission, &entry.permission)
                && is(&filter.operation, &entry.operation)
                && is(&filter.resource_type, &entry.resource_type)
                && is(&filter.resource_name, &entry.resource_name)
                && is(&filter.pattern, &entry.pattern)
        });
        let ignored = ignored_notice(entries.iter(), hosts);
        let hidden = (!scope.sees_every_name()).then(|| {
            Notice::new(
                "acls_hidden",
                "You see only the ACLs that are limited to your topics and groups. There may be others.",
            )
        });
        let mut page = paging::page(entries.into_iter().map(AclRow::new), query, |row| row.entry.clone())?;
        page.notices.extend(ignored.into_iter().chain(hidden));
        Ok(page)
    }

    pub async fn check_access(
        &self,
        scope: &Scope,
        cluster: &str,
        question: AccessQuestion,
    ) -> Result<AccessDecision> {
        let AccessQuestion { principal, host, operation, resource_type, resource_name } = question;
        let name = match resource_name {
            _ if resource_type == AclResourceType::Cluster => CLUSTER_RESOURCE.to_owned(),
            name => name.ok_or_else(|| {
                Error::invalid("resource_name: it is required for every resource type except the cluster.")
            })?,
        };
        if let Some(problem) = problem_with_principal(&principal)
            .or(problem_with_operation(operation, resource_type))
            .or(problem_with_name(resource_type, &name))
        {
            return Err(Error::invalid(problem));
        }
        let host = as_java_writes(host.as_deref().unwrap_or(WILDCARD));
        if host != WILDCARD && host.parse::<IpAddr>().is_err() {
            return Err(Error::invalid(format!("host: {} is not an IP address.", quoted(&host))));
        }
        if !scope.sees(&names_covered_by(resource_type, &name, AclPattern::Literal)) {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "forbidden",
                "resource_name: it is not among the names that you may see.",
            ));
        }

        let (entries, hosts) = self.read_acls(scope, cluster).await?;
        let covering = AclIndex::new(&entries, hosts).covering(resource_type, &name, AclPattern::Literal);
        let (verdict, entry, explanation) = match covering.decide(&principal, &host, operation) {
            AclDecision::Allowed(allow) => (AccessVerdict::Allowed, Some(allow), format!("Yes: {allow}.")),
            AclDecision::Denied(deny, None) => (AccessVerdict::Denied, Some(deny), format!("No: {deny}.")),
            AclDecision::Denied(deny, Some(allow)) => {
                (AccessVerdict::Denied, Some(deny), format!("No: {deny} overrides {allow}."))
            }
            AclDecision::NotAllowed => (
                AccessVerdict::NotAllowed,
                None,
                "No: there are ACLs on this resource, and none of them allows the operation.".into(),
            ),
            AclDecision::NoAcls => (
                AccessVerdict::NoAcls,
                None,
                "No ACL covers this resource. The operation is refused, unless the brokers set \
                 allow.everyone.if.no.acl.found."
                    .into(),
            ),
        };
        let mut notices = vec![Notice::new(
            "acls_only",
            "This answer is based only on the ACLs. A super user is allowed whatever the ACLs say.",
        )];
        let own = covering.0.iter().copied().filter(|entry| applies_to(entry, &principal));
        notices.extend(ignored_notice(own.clone(), hosts));
        let particular =
            own.filter(|entry| host == WILDCARD && entry.host != WILDCARD && hosts.can_match(&entry.host));
        let particular =
            listed(particular.map(|entry| &entry.host).collect::<std::collections::BTreeSet<_>>());
        if !particular.is_empty() {
            notices.push(Notice::new(
                "host_matters",
                format!(
                    "The answer may be different for a client that connects from {particular}. Give the \
                     host to check."
                ),
            ));
        }
        Ok(AccessDecision {
            verdict: verdict.into(),
            entry: entry.cloned().map(Into::into),
            explanation,
            notices,
        })
    }

    async fn read_acls(&self, scope: &Scope, cluster: &str) -> Result<(Vec<Acl>, HostMatcher)> {
        let cluster = self.clusters.find(scope, cluster)?;
        self.instance
            .tasks
            .read(async move {
                Ok((
                    read_all(&cluster.client, &cluster.live_budget()).await?,
                    HostMatcher::of(&cluster).await?,
                ))
            })
            .await
    }
}

fn ignored_notice<'a>(entries: impl Iterator<Item = &'a Acl>, hosts: HostMatcher) -> Option<Notice> {
    let ignored = listed(entries.filter(|entry| !hosts.can_match(&entry.host)));
    let message = format!(
        "No client can match the host in {ignored}, so Kafka ignores such an ACL. {NO_RANGES}, and matches \
         an IPv6 address only if all eight of its parts are written out."
    );
    (!ignored.is_empty()).then(|| Notice::new("never_matches", message))
}

/// For each principal that may do this to the topic from some host, the entry that allows it.
pub(crate) fn allowing<'a>(entries: &'a [Acl], topic: &'a str, operation: AclOperation) -> Vec<&'a Acl> {
    let covering = AclIndex::new(entries, HostMatcher { has_ranges: true }).covering(
        AclResourceType::Topic,
        topic,
        AclPattern::Literal,
    );
    let allowing = covering.0.iter().filter_map(|entry| {
        match covering.decide(&entry.principal, &entry.host, operation) {
            AclDecision::Allowed(allow) if allow.principal == entry.principal => {
                Some((&allow.principal, allow))
            }
            _ => None,
        }
    });
    std::collections::BTreeMap::from_iter(allowing.rev()).into_values().collect()
}

pub(crate) async fn read_all(client: &Client, budget: &Budget) -> Result<Vec<Acl>> {
    match client.acls(budget).await {
        Ok(entries) => Ok(entries.into_iter().map(acl_from_kafka).collect()),
        Err(cause) if cause.is(ErrorCode::SECURITY_DISABLED) => {
            let detail = format!(
                "This cluster has no authorizer, so it has no ACLs and lets everyone do everything. {cause}."
            );
            Err(Error::new(ErrorKind::Unsupported, "no_authorizer", detail))
        }
        Err(cause) => Err(Error::from_kafka("The ACLs", &cause)),
    }
}

pub fn problem_with_principal(principal: &str) -> Option<String> {
    let is_trimmed = |part: &str| !part.is_empty() && part.trim() == part;
    let is_valid = |(kind, name): (&str, &str)| {
        is_trimmed(kind) && is_trimmed(name) && (kind == "User" || !kind.eq_ignore_ascii_case("user"))
    };
    let problem =
        || format!("principal: {} is not a type and a name, such as User:billing.", quoted(principal));
    (!principal.split_once(':').is_some_and(is_valid)).then(problem)
}

/// Kafka accepts any text as a name, and compares it literally.
fn problem_with_name(kind: AclResourceType, name: &str) -> Option<String> {
    let cause = match name {
        WILDCARD => return None,
        _ if name.contains('*') => {
            "* is a wildcard only as a whole literal name. For a prefix, use the pattern prefixed"
        }
        _ if looks_like_a_list(name) => "it looks like several names, and an ACL has only one",
        _ if kind == AclResourceType::Topic && !name.chars().all(is_topic_letter) => {
            "a topic's name has only letters, digits, dots, hyphens and underscores"
        }
        _ => return None,
    };
    Some(format!("resource_name: {} can never match: {cause}.", quoted(name)))
}

fn problem_with_operation(operation: AclOperation, kind: AclResourceType) -> Option<String> {
    let known: Vec<_> = kind.operations().iter().map(|operation| operation.as_str()).collect();
    (!kind.operations().contains(&operation)).then(|| {
        format!(
            "operation: {} does not apply to the resource type {}. Use one of {}.",
            operation.as_str(),
            kind.as_str(),
            known.join(", ")
        )
    })
}

struct AclRow {
    entry: Acl,
    /// The other fields joined together, which identifies the entry among those of its principal.
    rest: String,
}

impl AclRow {
    fn new(entry: Acl) -> Self {
        let Acl { resource_type, resource_name, pattern, operation, permission, host, .. } = &entry;
        let rest = [
            resource_type.as_str(),
            resource_name,
            pattern.as_str(),
            operation.as_str(),
            permission.as_str(),
            host,
        ]
        .join("\0");
        Self { entry, rest }
    }
}

impl Listed for AclRow {
    const FIELDS: &[&str] = &["permission", "operation", "resource_type", "resource_name", "pattern", "host"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.entry.principal, &self.rest, 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::text(match field {
            "permission" => self.entry.permission.as_str(),
            "operation" => self.entry.operation.as_str(),
            "resource_type" => self.entry.resource_type.as_str(),
            "resource_name" => &self.entry.resource_name,
            "pattern" => self.entry.pattern.as_str(),
            _ => &self.entry.host,
        })
    }

    fn matches(&self, search: &Search) -> bool {
        search.finds(&self.entry.principal) || search.finds(&self.entry.resource_name)
    }
}
