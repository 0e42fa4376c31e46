//! Brokers, their settings, and the KRaft quorum.

use weir_model::Page;
use weir_model::broker_metrics::{BrokerMetrics, OfRequest};
use weir_model::brokers::{Broker, BrokerDetail, Quorum};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, NoFields};
use weir_model::gates::{GatePassed, WaitOptions};
use weir_model::history::{History, HistoryQuery};
use weir_model::placement::{Replica, StopCheck};
use weir_model::settings::{Setting, SettingFilter};

endpoints! {
    Get "/clusters/{cluster}/brokers"
    list_brokers(cluster) -> Page<Broker>;

    Get "/clusters/{cluster}/brokers/{id}"
    find_broker(cluster, id: i32) -> BrokerDetail;

    Get "/clusters/{cluster}/brokers/{id}/config"
    list_broker_settings(cluster, id: i32) query(filter: SettingFilter) -> Page<Setting>;

    Get "/clusters/{cluster}/brokers/{id}/metrics"
    find_broker_metrics(cluster, id: i32) -> BrokerMetrics;

    Get "/clusters/{cluster}/brokers/{id}/history"
    find_broker_history(cluster, id: i32) query(of: OfRequest, range: HistoryQuery) -> History;

    Get "/clusters/{cluster}/brokers/{id}/replicas"
    list_replicas(cluster, id: i32) -> Page<Replica>;

    Get "/clusters/{cluster}/brokers/{id}/stop-check"
    check_stop(cluster, id: i32) -> StopCheck;

    Get "/clusters/{cluster}/brokers/{id}/gate"
    wait_for_broker(cluster, id: i32) query(wait: WaitOptions) -> GatePassed;

    Get "/clusters/{cluster}/quorum"
    find_quorum(cluster) -> Quorum;

    Post "/clusters/{cluster}/brokers/{id}/config-changes"
    preview_broker_config_change(cluster, id: i32) body(ConfigChange) -> Change;

    Post "/clusters/{cluster}/broker-config-changes"
    preview_all_brokers_config_change(cluster) body(ConfigChange) -> Change;

    Post "/clusters/{cluster}/brokers/{id}/removals"
    preview_broker_removal(cluster, id: i32) body(NoFields) -> Change;
}
