//! Reads Kafka's client quotas.

use weir_model::principals::{DEFAULT_ENTITY, Quota, QuotaEntity};
use weir_protocol::{Budget, Client, Result};

pub const ENTITY_TYPES: [&str; 3] = ["user", "client-id", "ip"];

pub async fn read_quotas(client: &Client, budget: &Budget) -> Result<Vec<Quota>> {
    let quotas = client.quotas(budget).await?.into_iter().filter(|(_, limits)| !limits.is_empty());
    let quotas = quotas.map(|(mut entity, limits)| {
        let [user, client_id, ip] =
            ENTITY_TYPES.map(|kind| Some(entity.remove(kind)?.unwrap_or_else(|| DEFAULT_ENTITY.to_owned())));
        Quota { entity: QuotaEntity { user, client_id, ip }, limits }
    });
    Ok(quotas.collect())
}
