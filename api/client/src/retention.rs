//! Retention, disk capacity, and risks to durability.

use weir_model::Page;
use weir_model::promises::{BrokenPromise, PromiseFilter};
use weir_model::retention::{DiskForecast, Forecast, ReplayWindow, Retention, WhatIf};
use weir_model::topics::TopicFilter;

endpoints! {
    Get "/clusters/{cluster}/retentions"
    list_retentions(cluster) query(filter: TopicFilter) -> Page<Retention>;

    Get "/clusters/{cluster}/topics/{topic}/retention"
    find_retention(cluster, topic) query(what_if: WhatIf) -> Forecast;

    Put "/clusters/{cluster}/topics/{topic}/replay-window"
    put_replay_window(cluster, topic) body(ReplayWindow) -> ReplayWindow;

    Get "/clusters/{cluster}/capacity"
    list_disks(cluster) -> Page<DiskForecast>;

    Get "/clusters/{cluster}/promises"
    list_broken_promises(cluster) query(filter: PromiseFilter) -> Page<BrokenPromise>;
}
