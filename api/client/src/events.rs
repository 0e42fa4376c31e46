//! The timelines of a cluster, a broker, a topic and a group.

use weir_model::Page;
use weir_model::timeline::{EventFilter, TimelineEvent};

endpoints! {
    Get "/clusters/{cluster}/timeline"
    list_cluster_events(cluster) query(filter: EventFilter) -> Page<TimelineEvent>;

    Get "/clusters/{cluster}/brokers/{id}/timeline"
    list_broker_events(cluster, id: i32) query(filter: EventFilter) -> Page<TimelineEvent>;

    Get "/clusters/{cluster}/topics/{topic}/timeline"
    list_topic_events(cluster, topic) query(filter: EventFilter) -> Page<TimelineEvent>;

    Get "/clusters/{cluster}/groups/{group}/timeline"
    list_group_events(cluster, group) query(filter: EventFilter) -> Page<TimelineEvent>;
}
