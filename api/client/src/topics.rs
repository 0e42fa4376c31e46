//! Topics, their partitions and their settings.

use weir_model::Page;
use weir_model::changes::topics::{ConfigChange, PartitionAddition, TopicCreation, Truncation};
use weir_model::changes::{Change, NoFields};
use weir_model::flow::TopicFlow;
use weir_model::groups::Consumer;
use weir_model::history::{History, HistoryQuery};
use weir_model::settings::{Setting, SettingFilter};
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicDetail, TopicFilter};
use weir_model::usage::UnusedFilter;

endpoints! {
    Get "/clusters/{cluster}/topics"
    list_topics(cluster) query(filter: TopicFilter, sourced: SourcedFilter, unused: UnusedFilter) -> Page<Topic>;

    Get "/clusters/{cluster}/topics/{topic}"
    find_topic(cluster, topic) -> TopicDetail;

    Get "/clusters/{cluster}/topics/{topic}/history"
    find_topic_history(cluster, topic) query(range: HistoryQuery) -> History;

    Get "/clusters/{cluster}/topics/{topic}/config"
    list_topic_settings(cluster, topic) query(filter: SettingFilter) -> Page<Setting>;

    Get "/clusters/{cluster}/topics/{topic}/consumers"
    list_consumers(cluster, topic) -> Page<Consumer>;

    Get "/clusters/{cluster}/topics/{topic}/flow"
    find_topic_flow(cluster, topic) -> TopicFlow;

    Post "/clusters/{cluster}/topic-creations"
    preview_topic_creation(cluster) body(TopicCreation) -> Change;

    Post "/clusters/{cluster}/topics/{topic}/config-changes"
    preview_config_change(cluster, topic) body(ConfigChange) -> Change;

    Post "/clusters/{cluster}/topics/{topic}/partition-additions"
    preview_partition_addition(cluster, topic) body(PartitionAddition) -> Change;

    Post "/clusters/{cluster}/topics/{topic}/truncations"
    preview_truncation(cluster, topic) body(Truncation) -> Change;

    Post "/clusters/{cluster}/topics/{topic}/deletions"
    preview_topic_deletion(cluster, topic) body(NoFields) -> Change;
}
