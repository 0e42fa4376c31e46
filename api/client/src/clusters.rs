//! Clusters, their health, and what is asked of a whole cluster.

use weir_model::Page;
use weir_model::capabilities::Capability;
use weir_model::clusters::{Cluster, SamplingPass, SearchHit};
use weir_model::gates::{GatePassed, WaitOptions};
use weir_model::history::{History, HistoryQuery};
use weir_model::promises::Concern;
use weir_model::signals::Signal;
use weir_model::state::{State, StateQuery};

use crate::Events;

endpoints! {
    Get "/clusters"
    list_clusters() -> Page<Cluster>;

    Get "/clusters/{cluster}"
    find_cluster(cluster) -> Cluster;

    Get "/clusters/{cluster}/history"
    find_cluster_history(cluster) query(range: HistoryQuery) -> History;

    Get "/clusters/{cluster}/attention"
    list_concerns(cluster) -> Page<Concern>;

    Get "/clusters/{cluster}/capabilities"
    list_capabilities(cluster) -> Page<Capability>;

    Get "/clusters/{cluster}/sampling-passes"
    list_sampling_passes(cluster) -> Page<SamplingPass>;

    Get "/clusters/{cluster}/gate"
    wait_for_health(cluster) query(wait: WaitOptions) -> GatePassed;

    Get "/clusters/{cluster}/state"
    find_state(cluster) query(query: StateQuery) -> State;

    Get "/search"
    search_names() -> Page<SearchHit>;

    Get "/signals"
    stream_signals() -> Events<Signal>;
}
