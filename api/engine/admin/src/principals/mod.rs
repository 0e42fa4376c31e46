//! Lists Kafka's principals with their credentials, quotas and ACLs. All of it is read live.

mod credentials;
mod quota_change;
mod quotas;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::grouped;
use weir_base::{Error, Instance, Result, Scope};
use weir_changes::{Changes, Context};
use weir_cluster::clusters::Clusters;
use weir_model::access::Permission;
use weir_model::acls::Acl;
use weir_model::patterns::{looks_like_a_list, looks_like_a_pattern};
use weir_model::principals::{DEFAULT_ENTITY, Principal, PrincipalDetail, Quota, ScramMechanism};
use weir_model::{ListQuery, Notice, Page};

pub(crate) use self::credentials::ChangeCredentials;
pub(crate) use self::quota_change::ChangeQuota;
pub(crate) use self::quotas::read_visible;
use crate::acls;
use weir_cluster::visibility::VisibleUsers;

const MAX_ACLS: usize = 2000;

/// A part that can't be read is `None`, and a notice says why.
struct PrincipalData {
    credentials: Option<BTreeMap<String, BTreeMap<ScramMechanism, i32>>>,
    quotas: Option<Vec<Quota>>,
    acls: Option<Vec<Acl>>,
    visible_users: VisibleUsers,
    notices: Vec<Notice>,
}

/// Reads and changes Kafka's users and quotas.
pub struct PrincipalService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl PrincipalService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }

    async fn read_principal_data(&self, scope: &Scope, cluster: &str) -> Result<PrincipalData> {
        let cluster = self.clusters.find(scope, cluster)?;
        let context = Context {
            budget: cluster.live_budget(),
            cluster,
            scope: scope.working_under(Permission::AccessRuleRead),
        };
        let reading = async move {
            let (mut credentials, mut quotas, entries) = tokio::join!(
                credentials::read(&context),
                quotas::read(&context),
                acls::read_all(context.client(), &context.budget)
            );
            let visible_users =
                VisibleUsers::from_acls(&context.scope, entries.as_deref().unwrap_or_default());
            let mut acls = context.scope.require(Permission::AccessRuleRead).and(entries);
            acls.iter_mut()
                .for_each(|entries| entries.retain(|entry| acls::is_visible(&context.scope, entry)));
            credentials.iter_mut().for_each(|users| users.retain(|user, _| visible_users.has_user(user)));
            quotas
                .iter_mut()
                .for_each(|quotas| quotas.retain(|quota| visible_users.has_quota(&quota.entity)));
            let failures = [credentials.as_ref().err(), quotas.as_ref().err(), acls.as_ref().err()];
            let notices = failures
                .into_iter()
                .flatten()
                .map(|error| Notice::new(error.code, &error.detail))
                .chain(visible_users.notice())
                .collect();
            Ok(PrincipalData {
                credentials: credentials.ok(),
                quotas: quotas.ok(),
                acls: acls.ok(),
                visible_users,
                notices,
            })
        };
        self.instance.tasks.read(reading).await
    }

    pub async fn list_principals(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Principal>> {
        let data = self.read_principal_data(scope, cluster).await?;
        let mut quotas = BTreeMap::new();
        let mut acls = BTreeMap::new();
        for user in data
            .quotas
            .iter()
            .flatten()
            .filter_map(|quota| quota.entity.user.as_ref())
            .filter(|user| *user != DEFAULT_ENTITY)
        {
            *quotas.entry(format!("User:{user}")).or_insert(0) += 1;
        }
        data.acls.iter().flatten().for_each(|entry| *acls.entry(entry.principal.clone()).or_insert(0) += 1);
        let users = data.credentials.iter().flatten().map(|(user, _)| format!("User:{user}"));
        let principals = BTreeSet::from_iter(users.chain(quotas.keys().chain(acls.keys()).cloned()))
            .into_iter()
            .map(|name| Principal {
                credentials: data.mechanisms_of(&name).map(|all| all.into_iter().map(Into::into).collect()),
                quota_count: data.quotas.as_ref().map(|_| quotas.get(&name).copied().unwrap_or(0)),
                acl_count: data.acls.as_ref().map(|_| acls.get(&name).copied().unwrap_or(0)),
                name,
            });
        let mut page = paging::page(principals, query, Clone::clone)?;
        page.notices.extend(data.notices);
        Ok(page)
    }

    pub async fn find_principal(&self, scope: &Scope, cluster: &str, name: &str) -> Result<PrincipalDetail> {
        if let Some(problem) = acls::problem_with_principal(name) {
            return Err(Error::invalid(problem));
        }
        let mut data = self.read_principal_data(scope, cluster).await?;
        let user = name.strip_prefix("User:");
        let applies = |quota: &Quota| {
            user.is_some() && [user, Some(DEFAULT_ENTITY)].contains(&quota.entity.user.as_deref())
        };
        let mut acls = data.acls.take();
        acls.iter_mut().for_each(|acls| acls.retain(|entry| [name, "User:*"].contains(&&*entry.principal)));
        acls.iter_mut().for_each(|acls| acls.sort_unstable());
        if let Some(acls) = acls.as_mut().filter(|acls| acls.len() > MAX_ACLS) {
            let message = format!(
                "Only {} of this principal's {} ACLs are shown. The list of ACLs has them all.",
                grouped(MAX_ACLS as i64),
                grouped(acls.len() as i64)
            );
            data.notices.push(Notice::new("acls_cut", message));
            acls.truncate(MAX_ACLS);
        }
        let is_visible = user.is_none_or(|user| data.visible_users.has_user(user));
        Ok(PrincipalDetail {
            name: name.to_owned(),
            credentials: data
                .mechanisms_of(name)
                .filter(|_| is_visible)
                .map(|all| all.into_iter().map(Into::into).collect()),
            quotas: data
                .quotas
                .filter(|_| is_visible)
                .map(|quotas| quotas.into_iter().filter(applies).collect()),
            acls: acls.map(|all| all.into_iter().map(Into::into).collect()),
            notices: data.notices,
        })
    }
}

impl PrincipalData {
    fn mechanisms_of(&self, principal: &str) -> Option<Vec<ScramMechanism>> {
        let users = self.credentials.as_ref()?;
        Some(
            principal
                .strip_prefix("User:")
                .and_then(|user| users.get(user))
                .into_iter()
                .flat_map(BTreeMap::keys)
                .copied()
                .collect(),
        )
    }
}

impl Listed<PrincipalService> for Principal {
    const FIELDS: &[&str] = &["acl_count", "quota_count"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(if field == "acl_count" { self.acl_count? } else { self.quota_count? })
    }
}

fn checked_name(field: &str, name: &str) -> Result<()> {
    let problem = match name {
        _ if name.is_empty() || name.len() > 255 => "it must have from 1 to 255 bytes",
        _ if name.trim() != name || name.contains(char::is_control) => {
            "it has a space at one end, or a control character"
        }
        _ if field == "user" && name.starts_with("User:") => "give it without User:",
        _ if looks_like_a_pattern(name) => {
            "Kafka has no wildcards here. A quota for <default> applies to everyone who has no quota of \
             their own"
        }
        _ if looks_like_a_list(name) => "it looks like several names, and Kafka would treat it as one name",
        _ if name != DEFAULT_ENTITY
            && name.trim_matches(['<', '>', '(', ')']).eq_ignore_ascii_case("default")
            && name != "default" =>
        {
            "the default is written <default>"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{field}: {problem}.")))
}
