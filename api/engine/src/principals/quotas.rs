//! Quotas, and which of them holds for a client.

use std::collections::BTreeMap;
use std::net::IpAddr;

use weir_model::principals::{AppliedLimit, Client, DEFAULT_ENTITY, Quota, QuotaCheck, QuotaEntity};
use weir_model::{ListQuery, Notice, Page};

use super::checked_name;
use super::sight::Sight;
use crate::changes::Context;
use crate::paging::{self, Listed, SortValue};
use crate::wording::quoted;
use crate::{Engine, Error, Result, Scope};

const KINDS: [&str; 3] = ["user", "client-id", "ip"];

pub(super) async fn read(context: &Context) -> Result<Vec<Quota>> {
    let quotas = context
        .client()
        .quotas(&context.budget)
        .await
        .map_err(|cause| Error::from_kafka_needing("DESCRIBE_CONFIGS", "The quotas", &cause))?;
    let quotas = quotas.into_iter().filter(|(_, limits)| !limits.is_empty()).map(|(mut entity, limits)| {
        let [user, client_id, ip] =
            KINDS.map(|kind| Some(entity.remove(kind)?.unwrap_or_else(|| DEFAULT_ENTITY.to_owned())));
        Quota { entity: QuotaEntity { user, client_id, ip }, limits }
    });
    Ok(quotas.collect())
}

pub(super) fn for_kafka(QuotaEntity { user, client_id, ip }: &QuotaEntity) -> weir_protocol::QuotaEntity {
    let parts = KINDS.into_iter().zip([user, client_id, ip]);
    parts
        .filter_map(|(kind, name)| {
            Some((kind.to_owned(), Some(name.clone()?).filter(|name| name != DEFAULT_ENTITY)))
        })
        .collect()
}

/// Those that the caller may see, with a notice if that may not be all.
pub(crate) async fn read_visible(context: &Context) -> Result<(Vec<Quota>, Option<Notice>)> {
    let (quotas, sight) = tokio::join!(read(context), Sight::of(context));
    Ok((quotas?.into_iter().filter(|quota| sight.has_quota(quota)).collect(), sight.notice()))
}

impl Engine {
    async fn quotas(&self, scope: &Scope, cluster: &str) -> Result<(Vec<Quota>, Option<Notice>)> {
        let context = Context::new(&self.cluster(scope, cluster)?, scope);
        self.tasks.read(async move { read_visible(&context).await }).await
    }

    pub async fn list_quotas(&self, scope: &Scope, cluster: &str, query: &ListQuery) -> Result<Page<Quota>> {
        let (quotas, hidden) = self.quotas(scope, cluster).await?;
        let named = quotas.into_iter().map(|quota| (quota.entity.to_string(), quota));
        let mut page = paging::page(named, query, |(_, quota)| quota.clone())?;
        page.notices.extend(hidden);
        Ok(page)
    }

    pub async fn check_quota(&self, scope: &Scope, cluster: &str, client: &Client) -> Result<QuotaCheck> {
        let client = as_kafka_knows_it(client)?;
        let (quotas, hidden) = self.quotas(scope, cluster).await?;
        Ok(QuotaCheck { limits: applied(&quotas, &client), notices: Vec::from_iter(hidden) })
    }
}

/// A principal is written with its type everywhere else.
fn as_kafka_knows_it(Client { user, client_id, ip }: &Client) -> Result<Client> {
    let bare = |name: &str| {
        let typed = name.split_once(':').filter(|(kind, _)| kind.eq_ignore_ascii_case("user"));
        typed.map_or(name, |(_, name)| name).trim().to_owned()
    };
    let (user, client_id) =
        (user.as_deref().map(str::trim).map(bare), client_id.as_ref().map(|id| id.trim().to_owned()));
    user.iter().try_for_each(|name| checked_name("user", name))?;
    client_id.iter().try_for_each(|name| checked_name("client_id", name))?;
    if let Some(ip) = ip.as_ref().filter(|ip| ip.trim().parse::<IpAddr>().is_err()) {
        return Err(Error::invalid(format!("ip: {} is not an IP address.", quoted(ip))));
    }
    Ok(Client { user, client_id, ip: ip.as_ref().map(|ip| ip.trim().to_owned()) })
}

/// Kafka decides key by key, in this order: the user's own before the default user's before nobody's, and
/// within each the client's own before the default client's before none.
fn applied(quotas: &[Quota], client: &Client) -> Vec<AppliedLimit> {
    let rank = |named: &Option<String>, own: Option<&str>| match named.as_deref() {
        None => Some(2),
        Some(DEFAULT_ENTITY) => Some(1),
        name => (name == own).then_some(0),
    };
    let mut fitting = Vec::from_iter(quotas.iter().filter_map(|quota| {
        let QuotaEntity { user, client_id, ip } = &quota.entity;
        // An IPv6 address has many spellings, and Kafka takes any here.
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
    fitting.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
    let limits = fitting
        .into_iter()
        .flat_map(|(_, quota)| quota.limits.iter().map(move |(key, value)| (key, (*value, &quota.entity))));
    let mut strongest = BTreeMap::new();
    strongest.extend(limits);
    strongest
        .into_iter()
        .map(|(key, (value, entity))| AppliedLimit { key: key.clone(), value, entity: entity.clone() })
        .collect()
}

impl Listed for (String, Quota) {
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
        let (any, owned) = (Some(DEFAULT_ENTITY), |name: Option<&str>| name.map(str::to_owned));
        let (user, client) = (Some("ada"), Some("app"));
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
        (0..8)
            .for_each(|first| assert_eq!(applied(&quotas[first..], &asker)[0].entity, quotas[first].entity));
        assert!(applied(&quotas[8..], &asker).is_empty());
    }
}
