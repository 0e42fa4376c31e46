//! Gauges from the latest polls. A connector whose state is not known is left out.

use std::sync::Arc;

use weir_base::Scope;
use weir_base::metrics::{GaugeTable, number};
use weir_cluster::clusters::Cluster;
use weir_cluster::exporter::GaugeSource;

use crate::polling::ConnectClusters;

pub struct ConnectGauges;

impl GaugeSource for ConnectGauges {
    fn write_gauges(&self, clusters: &[(Arc<Cluster>, Scope)], text: &mut String) -> std::fmt::Result {
        let mut connects =
            GaugeTable::new([("weir_connect_up", "1 if the last poll read the Connect cluster.")]);
        let mut statuses =
            GaugeTable::new([("weir_connector_status", "1 for the status of the connector and its tasks.")]);
        let mut connectors = GaugeTable::new([
            ("weir_connector_failed", "1 if the connector or one of its tasks has failed."),
            ("weir_connector_tasks", "The connector's tasks."),
            ("weir_connector_failed_tasks", "The connector's tasks that have failed."),
        ]);
        for (cluster, scope) in clusters {
            for connect in ConnectClusters::running(cluster) {
                let Some(poll) = connect.latest_poll() else { continue };
                let [of_cluster, of_connect] = [("cluster", &*cluster.name), ("connect", &*connect.name)];
                connects.add(&[of_cluster, of_connect], [number(poll.failure.is_none())]);
                for connector in poll.connectors.iter().filter(|it| scope.connectors.contains(&it.name)) {
                    let Some(tasks) = connector.tasks else { continue };
                    let name = ("connector", &*connector.name);
                    let values =
                        [number(connector.status.has_failed()), number(tasks.all), number(tasks.failed)];
                    connectors.add(&[of_cluster, of_connect, name], values);
                    let [status, kind] =
                        [("status", connector.status.as_str()), ("type", connector.kind.as_str())];
                    statuses.add(&[of_cluster, of_connect, name, status, kind], [Some(1.0)]);
                }
            }
        }
        connects.write(text)?;
        statuses.write(text)?;
        connectors.write(text)
    }
}
