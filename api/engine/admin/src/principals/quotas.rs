//! Lists quotas, and works out which of them apply to a client.

use std::collections::BTreeMap;
use std::net::IpAddr;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_changes::Context;
use weir_cluster::quotas::{ENTITY_TYPES, read_quotas};
use weir_cluster::visibility::VisibleUsers;
use weir_model::principals::{AppliedLimit, Client, DEFAULT_ENTITY, Quota, QuotaCheck, QuotaEntity};
use weir_model::{ListQuery, Notice, Page};

use super::{PrincipalService, checked_name};

pub(super) async fn read(context: &Context) -> Result<Vec<Quota>> {
    let quotas = read_quotas(context.client(), &context.budget).await;
    quotas.map_err(|cause| Error::from_kafka_needing("DESCRIBE_CONFIGS", "The quotas", &cause))
}

pub(super) fn for_kafka(QuotaEntity { user, client_id, ip }: &QuotaEntity) -> weir_protocol::QuotaEntity {
    let parts = ENTITY_TYPES.into_iter().zip([user, client_id, ip]);
    parts
        .filter_map(|(kind, name)| {
            Some((kind.to_owned(), Some(name.clone()?).filter(|name| name != DEFAULT_ENTITY)))
        })
        .collect()
}

/// Reads the quotas that the caller may see, with a notice if others may be hidden.
pub(crate) async fn read_visible(context: &Context) -> Result<(Vec<Quota>, Option<Notice>)> {
    let (quotas, visible_users) =
        tokio::join!(read(context), VisibleUsers::read(context.client(), &context.scope, &context.budget));
    Ok((
        quotas?.into_iter().filter(|quota| visible_users.has_quota(&quota.entity)).collect(),
        visible_users.notice(),
    ))
}

impl PrincipalService {
    async fn quotas(&self, scope: &Scope, cluster: &str) -> Result<(Vec<Quota>, Option<Notice>)> {
        let context = Context::new(&self.clusters.find(scope, cluster)?, scope);
        self.instance.tasks.read(async move { read_visible(&context).await }).await
    }

    pub async fn list_quotas(&self, scope: &Scope, cluster: &str, query: &ListQuery) -> Result<Page<Quota>> {
        let (quotas, hidden) = self.quotas(scope, cluster).await?;
        let named = quotas.into_iter().map(|quota| (quota.entity.to_string(), quota));
        let mut page = paging::page(named, query, |(_, quota)| quota.clone())?;
        page.notices.extend(hidden);
        Ok(page)
    }

    pub async fn check_quota(&self, scope: &Scope, cluster: &str, client: &Client) -> Result<QuotaCheck> {
        let client = normalize_client(client)?;
        let (quotas, hidden) = self.quotas(scope, cluster).await?;
        Ok(QuotaCheck { limits: applied_limits(&quotas, &client), notices: Vec::from_iter(hidden) })
    }
}

/// Trims the names and strips `User:`. Principals have that prefix everywhere else, but not in quotas.
fn normalize_client(Client { user, client_id, ip }: &Client) -> Result<Client> {
    let bare = |name: &str| {
        let typed = name.split_once(':').filter(|(kind, _)| kind.eq_ignore_ascii_case("user"));
        typed.map_or(name, |(_, name)| name).trim().to_owned()
    };
    let user = user.as_deref().map(str::trim).map(bare);
    let client_id = client_id.as_ref().map(|id| id.trim().to_owned());
    user.iter().try_for_each(|name| checked_name("user", name))?;
    client_id.iter().try_for_each(|name| checked_name("client_id", name))?;
    if let Some(ip) = ip.as_ref().filter(|ip| ip.trim().parse::<IpAddr>().is_err()) {
        return Err(Error::invalid(format!("ip: {} is not an IP address.", quoted(ip))));
    }
    Ok(Client { user, client_id, ip: ip.as_ref().map(|ip| ip.trim().to_owned()) })
}

/// Kafka resolves each limit separately. A quota for the user wins over one for the default user, which wins
/// over one with no user. Within each of those, the same order applies to the client id.
fn applied_limits(quotas: &[Quota], client: &Client) -> Vec<AppliedLimit> {
    let rank = |named: &Option<String>, own: Option<&str>| match named.as_deref() {
        None => Some(2),
        Some(DEFAULT_ENTITY) => Some(1),
        name => (name == own).then_some(0),
    };
    let mut matching = Vec::from_iter(quotas.iter().filter_map(|quota| {
        let QuotaEntity { user, client_id, ip } = &quota.entity;
        // An IPv6 address has many spellings, and Kafka accepts any of them in a quota.
        let address = |text: &Option<String>| text.as_ref()?.parse::<IpAddr>().ok();
        let own_ip = if address(ip) == address(&client.ip) { ip } else { &client.ip };
        Some((
            [
                rank(user, client.user.as_deref().or(Some("ANONYMOUS")))?,
                rank(client_id, client.client_id.as_deref())?,
                rank(ip, own_ip.as_deref().filter(|_| client.ip.is_some()))?,
            ],
            quota,
        ))
    }));
    matching.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
    let limits = matching
        .into_iter()
        .flat_map(|(_, quota)| quota.limits.iter().map(move |(key, value)| (key, (*value, &quota.entity))));
    let mut effective = BTreeMap::new();
    effective.extend(limits);
    effective
        .into_iter()
        .map(|(key, (value, entity))| AppliedLimit { key: key.clone(), value, entity: entity.clone() })
        .collect()
}

impl Listed<PrincipalService> for (String, Quota) {
    const FIELDS: &[&str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.0, "", 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_kafkas() {
        let any = Some(DEFAULT_ENTITY);
        let owned = |name: Option<&str>| name.map(str::to_owned);
        let user = Some("ada");
        let client = Some("app");
        let order = [
            (user, client),
            (user, any),
            (user, None),
            (any, client),
            (any, any),
            (any, None),
            (None, client),
            (None, any),
            (Some("bob"), None),
        ];
        let quotas = order.map(|(user, client)| Quota {
            entity: QuotaEntity { user: owned(user), client_id: owned(client), ip: None },
            limits: [("producer_byte_rate".into(), 1.0)].into(),
        });
        let asker = Client { user: owned(user), client_id: owned(client), ip: None };
        (0..8).for_each(|first| {
            assert_eq!(applied_limits(&quotas[first..], &asker)[0].entity, quotas[first].entity)
        });
        assert!(applied_limits(&quotas[8..], &asker).is_empty());
    }
}
