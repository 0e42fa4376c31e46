//! Connect clusters and their connectors.

use weir_model::Page;
use weir_model::changes::{Change, NoFields};
use weir_model::connect::{
    ConnectCluster, Connector, ConnectorConfigChange, ConnectorConfiguration, ConnectorCreation,
    ConnectorDetail, ConnectorDraft, ConnectorFilter, ConnectorGate, ConnectorOffset, ConnectorOffsetChange,
    ConnectorPlugin, ConnectorRestart, ConnectorStateChange, ConnectorValidation, RegisteredConnect,
};
use weir_model::connections::ConnectSettings;
use weir_model::gates::{GatePassed, WaitOptions};

endpoints! {
    Get "/clusters/{cluster}/connect"
    list_connect_clusters(cluster) -> Page<ConnectCluster>;

    Get "/clusters/{cluster}/connect/{connect}"
    find_connect_cluster(cluster, connect) -> RegisteredConnect;

    Put "/clusters/{cluster}/connect/{connect}"
    put_connect_cluster(cluster, connect) body(ConnectSettings) -> RegisteredConnect;

    Delete "/clusters/{cluster}/connect/{connect}"
    remove_connect_cluster(cluster, connect) -> ();

    Get "/clusters/{cluster}/connect/{connect}/plugins"
    list_connector_plugins(cluster, connect) -> Page<ConnectorPlugin>;

    Get "/clusters/{cluster}/connect/{connect}/configurations"
    list_connector_configurations(cluster, connect) -> Page<ConnectorConfiguration>;

    Post "/clusters/{cluster}/connect/{connect}/validations"
    validate_connector(cluster, connect) body(ConnectorDraft) -> ConnectorValidation;

    Get "/clusters/{cluster}/connectors"
    list_connectors(cluster) query(filter: ConnectorFilter) -> Page<Connector>;

    Get "/clusters/{cluster}/connect/{connect}/connectors/{name}"
    find_connector(cluster, connect, name) -> ConnectorDetail;

    Get "/clusters/{cluster}/connect/{connect}/connectors/{name}/offsets"
    list_connector_offsets(cluster, connect, name) -> Page<ConnectorOffset>;

    Get "/clusters/{cluster}/connect/{connect}/connectors/{name}/gate"
    wait_for_connector(cluster, connect, name) query(gate: ConnectorGate, wait: WaitOptions) -> GatePassed;

    Post "/clusters/{cluster}/connect/{connect}/connector-creations"
    preview_connector_creation(cluster, connect) body(ConnectorCreation) -> Change;

    Post "/clusters/{cluster}/connect/{connect}/connectors/{name}/config-changes"
    preview_connector_config_change(cluster, connect, name) body(ConnectorConfigChange) -> Change;

    Post "/clusters/{cluster}/connect/{connect}/connectors/{name}/state-changes"
    preview_connector_state_change(cluster, connect, name) body(ConnectorStateChange) -> Change;

    Post "/clusters/{cluster}/connect/{connect}/connectors/{name}/restarts"
    preview_connector_restart(cluster, connect, name) body(ConnectorRestart) -> Change;

    Post "/clusters/{cluster}/connect/{connect}/connectors/{name}/offset-changes"
    preview_connector_offset_change(cluster, connect, name) body(ConnectorOffsetChange) -> Change;

    Post "/clusters/{cluster}/connect/{connect}/connectors/{name}/deletions"
    preview_connector_deletion(cluster, connect, name) body(NoFields) -> Change;
}
