//! Kafka's own users, with their credentials, quotas and ACLs. All of it is read live.

mod credentials;
mod quota_change;
pub(crate) mod quotas;
mod sight;

use std::collections::{BTreeMap, BTreeSet};

use weir_model::access::Permission;
use weir_model::acls::Acl;
use weir_model::patterns::{looks_like_a_list, looks_like_a_pattern};
use weir_model::principals::{DEFAULT_ENTITY, Principal, PrincipalDetail, Quota, ScramMechanism};
use weir_model::{ListQuery, Notice, Page};

pub(crate) use credentials::ChangeCredentials;
pub(crate) use quota_change::ChangeQuota;

use self::sight::Sight;
use crate::changes::Context;
use crate::paging::{self, Listed, SortValue};
use crate::{Engine, Error, Result, Scope, acls};

const MOST_ACLS: usize = 2000;

/// A part that can't be read is none, and has a notice.
struct Register {
    credentials: Option<BTreeMap<String, BTreeMap<ScramMechanism, i32>>>,
    quotas: Option<Vec<Quota>>,
    acls: Option<Vec<Acl>>,
    sight: Sight,
    notices: Vec<Notice>,
}

impl Engine {
    async fn register(&self, scope: &Scope, cluster: &str) -> Result<Register> {
        let cluster = self.cluster(scope, cluster)?;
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
            let sight = Sight::given(&context.scope, entries.as_deref().unwrap_or_default());
            let mut acls = context.scope.require(Permission::AccessRuleRead).and(entries);
            acls.iter_mut()
                .for_each(|entries| entries.retain(|entry| acls::is_visible(&context.scope, entry)));
            credentials.iter_mut().for_each(|users| users.retain(|user, _| sight.has_user(user)));
            quotas.iter_mut().for_each(|quotas| quotas.retain(|quota| sight.has_quota(quota)));
            let failures = [credentials.as_ref().err(), quotas.as_ref().err(), acls.as_ref().err()];
            let notices = failures
                .into_iter()
                .flatten()
                .map(|error| Notice::new(error.code, &error.detail))
                .chain(sight.notice())
                .collect();
            Ok(Register {
                credentials: credentials.ok(),
                quotas: quotas.ok(),
                acls: acls.ok(),
                sight,
                notices,
            })
        };
        self.tasks.read(reading).await
    }

    pub async fn list_principals(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Principal>> {
        let register = self.register(scope, cluster).await?;
        let (mut quotas, mut acls) = (BTreeMap::new(), BTreeMap::new());
        for user in register
            .quotas
            .iter()
            .flatten()
            .filter_map(|quota| quota.entity.user.as_ref())
            .filter(|user| *user != DEFAULT_ENTITY)
        {
            *quotas.entry(format!("User:{user}")).or_insert(0) += 1;
        }
        register
            .acls
            .iter()
            .flatten()
            .for_each(|entry| *acls.entry(entry.principal.clone()).or_insert(0) += 1);
        let users = register.credentials.iter().flatten().map(|(user, _)| format!("User:{user}"));
        let principals = BTreeSet::from_iter(users.chain(quotas.keys().chain(acls.keys()).cloned()))
            .into_iter()
            .map(|name| Principal {
                credentials: register.mechanisms_of(&name),
                quota_count: register.quotas.as_ref().map(|_| quotas.get(&name).copied().unwrap_or(0)),
                acl_count: register.acls.as_ref().map(|_| acls.get(&name).copied().unwrap_or(0)),
                name,
            });
        let mut page = paging::page(principals, query, Clone::clone)?;
        page.notices.extend(register.notices);
        Ok(page)
    }

    pub async fn find_principal(&self, scope: &Scope, cluster: &str, name: &str) -> Result<PrincipalDetail> {
        if let Some(fault) = acls::fault_in_principal(name) {
            return Err(Error::invalid(fault));
        }
        let (mut register, user) = (self.register(scope, cluster).await?, name.strip_prefix("User:"));
        let is_its = |quota: &Quota| {
            user.is_some() && [user, Some(DEFAULT_ENTITY)].contains(&quota.entity.user.as_deref())
        };
        let mut acls = register.acls.take();
        acls.iter_mut().for_each(|acls| acls.retain(|entry| [name, "User:*"].contains(&&*entry.principal)));
        acls.iter_mut().for_each(|acls| acls.sort_unstable());
        if let Some(acls) = acls.as_mut().filter(|acls| acls.len() > MOST_ACLS) {
            let message = format!(
                "These are {MOST_ACLS} of its {} entries. The list of ACLs has them all.",
                acls.len()
            );
            register.notices.push(Notice::new("acls_cut", message));
            acls.truncate(MOST_ACLS);
        }
        let is_seen = user.is_none_or(|user| register.sight.has_user(user));
        Ok(PrincipalDetail {
            name: name.to_owned(),
            credentials: register.mechanisms_of(name).filter(|_| is_seen),
            quotas: register
                .quotas
                .filter(|_| is_seen)
                .map(|quotas| quotas.into_iter().filter(is_its).collect()),
            acls,
            notices: register.notices,
        })
    }
}

impl Register {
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

impl Listed for Principal {
    const FIELDS: &[&str] = &["acl_count", "quota_count"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(if field == "acl_count" { self.acl_count? } else { self.quota_count? })
    }
}

fn checked_name(field: &str, name: &str) -> Result<()> {
    let fault = match name {
        _ if name.is_empty() || name.len() > 255 => "it must have from 1 to 255 bytes",
        _ if name.trim() != name || name.contains(char::is_control) => {
            "it has a space at its edge, or a control character"
        }
        _ if field == "user" && name.starts_with("User:") => "give it without User:",
        _ if looks_like_a_pattern(name) => {
            "Kafka has no wildcards here. A quota for <default> holds for everyone without their own"
        }
        _ if looks_like_a_list(name) => "it looks like several names, and Kafka would take it for one",
        _ if name != DEFAULT_ENTITY
            && name.trim_matches(['<', '>', '(', ')']).eq_ignore_ascii_case("default")
            && name != "default" =>
        {
            "the default is written <default>"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{field}: {fault}.")))
}
