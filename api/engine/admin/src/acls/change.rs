//! The change that adds and removes ACL entries.

use std::collections::{BTreeSet, HashSet};
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{grouped, listed, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::acl_codes::{acl_from_kafka, operation_code, operation_from_code};
use weir_cluster::samples::could_be_topic_name;
use weir_model::acls::{
    Acl, AclChange, AclOperation, AclPattern, AclPermission, AclPreview, AclResourceType, CLUSTER_RESOURCE,
    WILDCARD, as_java_writes,
};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::patterns::{looks_like_a_list, looks_like_a_pattern};
use weir_protocol::OptionalApi;

use super::effects::{AccessDifference, AclComparison, describe_difference};
use super::evaluate::EVERYONE;
use super::hosts::{HostMatcher, NO_RANGES};
use super::stored::StoredAcl;
use super::{
    AclService, is_visible, names_covered_by, problem_with_name, problem_with_operation,
    problem_with_principal, read_all,
};

const MAX_ENTRIES: usize = 1000;
const MAX_ACCESS_ROWS: usize = 500;
const MAX_FIELD_LENGTH: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeAcls {
    add: Vec<StoredAcl>,
    remove: Vec<StoredAcl>,
    /// The entries that were requested but already existed. An undo must not remove them.
    present: Vec<StoredAcl>,
    relevant: Vec<StoredAcl>,
    access: Vec<StoredAccess>,
    takes_access: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct StoredAccess {
    /// Only the principal, the host and the resource of this entry are used.
    subject: StoredAcl,
    before: Vec<i8>,
    after: Vec<i8>,
}

impl AclService {
    pub async fn preview_acl_change(
        &self,
        caller: &Caller,
        cluster: &str,
        request: AclChange,
    ) -> Result<Change> {
        let mut add = request.add.unwrap_or_default();
        let remove = request.remove.unwrap_or_default();
        add.iter_mut().for_each(|entry| entry.host = as_java_writes(&entry.host));
        if !(1..=MAX_ENTRIES).contains(&(add.len() + remove.len())) {
            return Err(Error::invalid(format!(
                "add: give from 1 to {} ACLs in total, in add or remove.",
                grouped(MAX_ENTRIES as i64)
            )));
        }
        for (field, entries) in [("add", &add), ("remove", &remove)] {
            for (index, entry) in entries.iter().enumerate() {
                // An existing entry must be removable even if it would be refused as a new one.
                let problem = problem_with_entry(entry)
                    .or_else(|| problem_with_new_entry(entry).filter(|_| field == "add"));
                if let Some(problem) = problem {
                    return Err(Error::invalid(format!("{field}[{index}].{problem}")));
                }
                if field == "remove" && add.contains(entry) {
                    return Err(Error::invalid(format!("remove[{index}]: the same ACL is also in add.")));
                }
                if !is_visible(&caller.scope, entry) {
                    let detail = format!(
                        "{field}[{index}].resource_name: this needs the permission access-rule:write on \
                         every name that the ACL covers."
                    );
                    return Err(Error::new(ErrorKind::Forbidden, "forbidden", detail));
                }
            }
        }
        self.changes
            .preview(caller, cluster, |context| async move { ChangeAcls::plan(&context, add, remove).await })
            .await
    }
}

fn problem_with_entry(entry: &Acl) -> Option<String> {
    let texts =
        [("principal", &entry.principal), ("host", &entry.host), ("resource_name", &entry.resource_name)];
    match texts.into_iter().find(|(_, text)| text.is_empty() || text.len() > MAX_FIELD_LENGTH) {
        Some((field, _)) => {
            Some(format!("{field}: it must have from 1 to {} bytes.", grouped(MAX_FIELD_LENGTH as i64)))
        }
        None if entry.operation == AclOperation::Unknown => Some("operation: Weir does not know it.".into()),
        None if entry.resource_type == AclResourceType::Unknown => {
            Some("resource_type: Weir does not know it.".into())
        }
        None => None,
    }
}

/// Kafka accepts most of these mistakes, and the entry then never matches.
fn problem_with_new_entry(entry: &Acl) -> Option<String> {
    let Acl { principal, host, operation, resource_type, resource_name, pattern, .. } = entry;
    let is_address = host.parse::<IpAddr>().is_ok() || host.parse::<ipnet::IpNet>().is_ok();
    if let Some(problem) = problem_with_principal(principal) {
        Some(problem)
    } else if principal.starts_with("User:User:") {
        Some("principal: it has User: twice.".into())
    } else if principal != EVERYONE && looks_like_a_pattern(principal.trim_start_matches("User:")) {
        Some("principal: * is a wildcard only in User:*. Kafka has no prefixes for principals.".into())
    } else if looks_like_a_list(principal) {
        Some(
            "principal: it looks like several principals. Add an ACL for each, and write a DN without \
             spaces after its commas."
                .into(),
        )
    } else if host != WILDCARD && !is_address {
        Some(format!("host: {} is not an IP address or *. Kafka never matches a host name.", quoted(host)))
    } else if let Some(problem) =
        problem_with_operation(*operation, *resource_type).filter(|_| *operation != AclOperation::All)
    {
        Some(problem)
    } else if *resource_type == AclResourceType::Cluster && resource_name != CLUSTER_RESOURCE {
        Some(format!("resource_name: the name of the cluster resource is always {CLUSTER_RESOURCE}."))
    } else if resource_name.trim() != resource_name {
        Some("resource_name: it has a space at one end.".into())
    } else if resource_name.ends_with('*') && (resource_name != WILDCARD || *pattern == AclPattern::Prefixed)
    {
        Some(
            "resource_name: * is a wildcard only as a whole literal name. For a prefix, leave it off and \
             use the pattern prefixed."
                .into(),
        )
    } else {
        problem_with_name(*resource_type, resource_name)
    }
}

impl ChangeAcls {
    async fn plan(context: &Context, add: Vec<Acl>, remove: Vec<Acl>) -> Result<Plan> {
        let current = read_all(context.client(), &context.budget).await?;
        let existing = HashSet::<&Acl>::from_iter(&current);
        let mut findings = Findings::default();
        let (present, add): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(add).into_iter().partition(|entry| existing.contains(entry));
        let remove = Vec::from_iter(BTreeSet::from_iter(remove));
        if !present.is_empty() {
            findings.note(
                "already_present",
                format!("ACLs that already exist are left unchanged: {}.", listed(&present)),
            );
        }
        let absent = listed(remove.iter().filter(|entry| !existing.contains(entry)));
        if !absent.is_empty() {
            findings.block("acl_absent", format!("There is no such ACL to remove: {absent}."));
        }

        let starred = add.iter().map(|entry| &entry.principal).filter(|name| name.contains("*."));
        let starred = listed(BTreeSet::from_iter(starred));
        if !starred.is_empty() {
            let message = format!(
                "Kafka compares {starred} as plain text, so it matches only a client with exactly that \
                 name, such as one that uses a wildcard certificate."
            );
            findings.note("no_wildcard", message);
        }
        let hosts = HostMatcher::of(&context.cluster).await?;
        let ignored =
            listed(add.iter().filter(|entry| !hosts.can_match(&entry.host) && entry.host.contains('/')));
        if !ignored.is_empty() {
            findings.block(
                "not_supported",
                format!(
                    "{NO_RANGES}, so this cluster would ignore {ignored}. Add a separate ACL for each \
                     address."
                ),
            );
        }
        let (mut access, relevant, closes_resource) = tokio::task::block_in_place(|| {
            let comparison = AclComparison::new(&current, &add, &remove, hosts);
            let access = comparison.access();
            comparison.note_lockout(&context.client().principal(), &mut findings);
            let closes_resource = comparison.note_first_and_last(&mut findings);
            comparison.note_overrides(&access, &mut findings);
            let relevant =
                comparison.relevant().filter(|entry| existing.contains(entry)).map(StoredAcl::of).collect();
            (access, relevant, closes_resource)
        });
        let loses =
            access.iter().any(|row| row.before.iter().any(|operation| !row.after.contains(operation)));
        let denies = add.iter().any(|entry| entry.permission == AclPermission::Deny);
        if access.len() > MAX_ACCESS_ROWS {
            let changing = access.iter().filter(|row| row.before != row.after).count();
            let message = format!(
                "Only {} of {} rows of access are shown. Access changes in {} of \
                 them, and those rows come first.",
                grouped(MAX_ACCESS_ROWS as i64),
                grouped(access.len() as i64),
                grouped(changing as i64)
            );
            findings.note("access_cut", message);
            access.truncate(MAX_ACCESS_ROWS);
        }
        let stored = |entries: &[Acl]| entries.iter().map(StoredAcl::of).collect();
        let operation = Self {
            takes_access: loses || denies || closes_resource || !remove.is_empty(),
            add: stored(&add),
            remove: stored(&remove),
            present: stored(&present),
            relevant,
            access: access.iter().map(StoredAccess::of).collect(),
        };
        Ok(Plan::new(operation, findings))
    }
}

impl StoredAccess {
    fn of(row: &AccessDifference) -> Self {
        let AccessDifference { principal, host, resource_type, resource_name, pattern, before, after } =
            row.clone();
        let permission = AclPermission::Allow;
        let operation = AclOperation::All;
        let subject = StoredAcl::of(&Acl {
            principal,
            host,
            permission,
            operation,
            resource_type,
            resource_name,
            pattern,
        });
        let [before, after] =
            [before, after].map(|operations| operations.into_iter().map(operation_code).collect());
        Self { subject, before, after }
    }

    fn difference(&self) -> AccessDifference {
        let Acl { principal, host, resource_type, resource_name, pattern, .. } = self.subject.acl();
        let [before, after] =
            [&self.before, &self.after].map(|codes| codes.iter().copied().map(operation_from_code).collect());
        AccessDifference { principal, host, resource_type, resource_name, pattern, before, after }
    }
}

fn acls<'a>(stored: impl IntoIterator<Item = &'a StoredAcl>) -> Vec<Acl> {
    stored.into_iter().map(StoredAcl::acl).collect()
}

fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "ACL" } else { "ACLs" })
}

impl Operation for ChangeAcls {
    const TAG: &str = "change_acls";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::AclChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let all = acls(self.add.iter().chain(&self.remove).chain(&self.present));
        let action = match (self.add.len(), self.remove.len()) {
            (added, 0) => format!("Add {}", entries(added)),
            (0, removed) => format!("Remove {}", entries(removed)),
            (added, removed) => format!("Add {} and remove {removed}", entries(added)),
        };
        let on_topics = all.iter().filter(|entry| {
            entry.resource_type == AclResourceType::Topic && entry.pattern == AclPattern::Literal
        });
        let topics: BTreeSet<_> = on_topics
            .map(|entry| entry.resource_name.clone())
            .filter(|name| could_be_topic_name(name))
            .collect();
        ChangeDescription {
            summary: format!(
                "{action} for {}",
                listed(all.iter().map(|entry| &entry.principal).collect::<BTreeSet<_>>())
            ),
            resource: Resource::Named("acls".into()),
            topics: topics.into_iter().filter(|name| name != WILDCARD).collect(),
            confirmation: self.takes_access.then_some(action),
        }
    }

    fn affected_names(&self) -> ResourceNames {
        let mut affected_names = ResourceNames::default();
        for entry in acls(self.add.iter().chain(&self.remove).chain(&self.present)) {
            affected_names.absorb(names_covered_by(entry.resource_type, &entry.resource_name, entry.pattern));
        }
        affected_names
    }

    fn requests(&self) -> Vec<OptionalApi> {
        let each = [(&self.add, OptionalApi::CreateAcls), (&self.remove, OptionalApi::DeleteAcls)];
        each.into_iter().filter(|(entries, _)| !entries.is_empty()).map(|(_, api)| api).collect()
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        let added = self.add.iter().map(|entry| Step::new(entry.acl(), None, Some("present")));
        added.chain(self.remove.iter().map(|entry| Step::new(entry.acl(), Some("present"), None))).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let access_loss_fact = (
            "whether the change takes access away".to_owned(),
            if self.takes_access { "yes" } else { "no" }.to_owned(),
        );
        self.relevant
            .iter()
            .map(|entry| (format!("the ACL {}", entry.acl()), "present".to_owned()))
            .chain([access_loss_fact])
            .collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let visible = self.access.iter().filter(|row| is_visible(scope, &row.subject.acl()));
        let access: Vec<_> = visible.map(StoredAccess::difference).collect();
        let preview = AclPreview {
            add: acls(&self.add).into_iter().map(Into::into).collect(),
            remove: acls(&self.remove).into_iter().map(Into::into).collect(),
            losses: access
                .iter()
                .flat_map(|row| describe_difference(row, "loses", &row.before, &row.after))
                .collect(),
            gains: access
                .iter()
                .flat_map(|row| describe_difference(row, "gains", &row.after, &row.before))
                .collect(),
            access: access.into_iter().map(Into::into).collect(),
        };
        Preview { acl_change: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, acls(self.add.iter().chain(&self.present)), acls(&self.remove)).await
    }

    /// Additions go first, so that replacing an entry never leaves a moment without access.
    async fn send(&self, context: &Context) -> Vec<Sent> {
        let [add, remove] = [&self.add, &self.remove]
            .map(|entries| entries.iter().map(StoredAcl::binding).collect::<Vec<_>>());
        let mut sent: Vec<Sent> =
            context.client().create_acls(&add, &context.budget).await.into_iter().map(Sent::from).collect();
        if sent.iter().all(|sent| *sent == Sent::Accepted) {
            sent.extend(
                context.client().delete_acls(&remove, &context.budget).await.into_iter().map(Sent::from),
            );
        }
        sent.resize(
            add.len() + remove.len(),
            Sent::Refused("the removal was not sent, because adding an ACL had not succeeded".into()),
        );
        sent
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let current = context.client().acls(&context.budget).await;
        let current = current.map(|current| current.into_iter().map(acl_from_kafka).collect::<HashSet<_>>());
        let wanted =
            self.add.iter().map(|entry| (entry, true)).chain(self.remove.iter().map(|entry| (entry, false)));
        let observe = |(entry, is_wanted): (&StoredAcl, bool)| {
            current
                .as_ref()
                .map(|current| Observed::made_if(current.contains(&entry.acl()) == is_wanted))
                .map_err(Clone::clone)
        };
        wanted.map(observe).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let (added, removed) = made.split_at(self.add.len().min(made.len()));
        let those = |entries: &[StoredAcl], made: &[bool]| {
            acls(entries.iter().zip(made).filter(|(_, made)| **made).map(|(entry, _)| entry))
        };
        let current = read_all(context.client(), &context.budget).await?;
        let (remove, gone): (Vec<_>, Vec<_>) =
            those(&self.add, added).into_iter().partition(|entry| current.contains(entry));
        let mut plan = Self::plan(context, those(&self.remove, removed), remove).await?;
        if !gone.is_empty() {
            plan.findings
                .note("not_restorable", format!("Something else had already removed {}.", listed(gone)));
        }
        Ok(plan)
    }
}
