//! A Connect cluster's plugins, and the configurations of all its connectors.

use weir_base::paging::{self, Listed, SortValue};
use weir_base::{Result, Scope, listed_by_name};
use weir_model::connect::{ConnectorConfiguration, ConnectorPlugin};
use weir_model::{ListQuery, Page};

use crate::service::ConnectorService;

listed_by_name!(ConnectorService: ConnectorConfiguration);

impl ConnectorService {
    pub async fn list_connector_plugins(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        query: &ListQuery,
    ) -> Result<Page<ConnectorPlugin>> {
        let reading = self.read(scope, cluster, connect, |_, connect, _| async move {
            connect.worker.plugins().await.map_err(|error| connect.unavailable(error))
        });
        let plugins = reading.await?.into_iter().map(|plugin| ConnectorPlugin {
            kind: plugin.kind().into(),
            class: plugin.class,
            version: plugin.version.filter(|version| !matches!(version.as_str(), "undefined" | "null")),
        });
        paging::page(plugins, query, Clone::clone)
    }

    /// It is read for this request, and is whole or fails.
    pub async fn list_connector_configurations(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        query: &ListQuery,
    ) -> Result<Page<ConnectorConfiguration>> {
        let query = query.clone();
        let reading = self.read(scope, cluster, connect, |_, connect, scope| async move {
            let listed = connect.worker.all_connectors().await;
            let mut configurations = Vec::new();
            for (name, info, status) in listed.map_err(|error| connect.unavailable(error))? {
                if scope.connectors.contains(&name) {
                    let passwords = connect.password_settings(&info.config).await;
                    let config = passwords.map_err(|error| connect.unavailable(error))?.shown(&info.config);
                    configurations.push(ConnectorConfiguration {
                        name,
                        config,
                        state: status.connector.state.into(),
                    });
                }
            }
            paging::page(configurations, &query, Clone::clone)
        });
        reading.await
    }
}

impl Listed<ConnectorService> for ConnectorPlugin {
    const FIELDS: &[&str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.class, self.version.as_deref().unwrap_or_default(), 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}
