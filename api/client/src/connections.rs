//! How Weir connects to a cluster, and its policy there.

use weir_model::connections::{
    ClusterRegistration, Connection, ConnectionTest, Policy, PolicyUpdate, RegisteredConnection,
};

endpoints! {
    Post "/clusters"
    register_cluster() body(ClusterRegistration) -> RegisteredConnection;

    Delete "/clusters/{cluster}"
    remove_cluster(cluster) -> ();

    Get "/clusters/{cluster}/connection"
    find_connection(cluster) -> RegisteredConnection;

    Put "/clusters/{cluster}/connection"
    put_connection(cluster) body(Connection) -> RegisteredConnection;

    Post "/connection-tests"
    test_connection() body(ClusterRegistration) -> ConnectionTest;

    Patch "/clusters/{cluster}/policy"
    update_policy(cluster) body(PolicyUpdate) -> Policy;
}
