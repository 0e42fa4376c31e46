//! Groups, their lag and their offsets.

use weir_model::Page;
use weir_model::changes::groups::{ImportQuery, MemberRemoval, OfTopic, OffsetReset, TopicOffset};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, NoFields};
use weir_model::gates::{GatePassed, GroupGate, WaitOptions};
use weir_model::groups::{Group, GroupDetail, GroupFilter, OnTopic, PartitionLag, Subscription};
use weir_model::history::{History, HistoryQuery};
use weir_model::republishing::CopyingSkip;
use weir_model::settings::{Setting, SettingFilter};
use weir_model::status::GroupReport;
use weir_model::usage::UnusedFilter;

use crate::{Download, Upload};

endpoints! {
    Get "/clusters/{cluster}/groups"
    list_groups(cluster) query(filter: GroupFilter, unused: UnusedFilter) -> Page<Group>;

    Get "/clusters/{cluster}/subscriptions"
    list_subscriptions(cluster) query(filter: GroupFilter, on_topic: OnTopic) -> Page<Subscription>;

    Get "/clusters/{cluster}/groups/{group}"
    find_group(cluster, group) -> GroupDetail;

    Get "/clusters/{cluster}/groups/{group}/status"
    find_group_status(cluster, group) -> GroupReport;

    Get "/clusters/{cluster}/groups/{group}/history"
    find_group_history(cluster, group) query(on_topic: OnTopic, range: HistoryQuery) -> History;

    Get "/clusters/{cluster}/groups/{group}/lag"
    list_group_lag(cluster, group) query(on_topic: OnTopic) -> Page<PartitionLag>;

    Get "/clusters/{cluster}/groups/{group}/config"
    list_group_settings(cluster, group) query(filter: SettingFilter) -> Page<Setting>;

    Get "/clusters/{cluster}/groups/{group}/gate"
    wait_for_group(cluster, group) query(gate: GroupGate, wait: WaitOptions) -> GatePassed;

    Get "/clusters/{cluster}/groups/{group}/offset-export"
    export_offsets(cluster, group) query(on_topic: OnTopic) -> Download;

    Post "/clusters/{cluster}/groups/{group}/offset-resets"
    preview_offset_reset(cluster, group) body(OffsetReset) -> Change;

    Post "/clusters/{cluster}/groups/{group}/offset-imports"
    preview_offset_import(cluster, group) query(import: ImportQuery) -> Upload<Change>;

    Post "/clusters/{cluster}/groups/{group}/record-skips"
    preview_record_skip(cluster, group) body(TopicOffset) -> Change;

    Post "/clusters/{cluster}/groups/{group}/copying-skips"
    preview_copying_skip(cluster, group) body(CopyingSkip) -> Change;

    Post "/clusters/{cluster}/groups/{group}/purges"
    preview_purge(cluster, group) body(OfTopic) -> Change;

    Post "/clusters/{cluster}/groups/{group}/member-removals"
    preview_member_removal(cluster, group) body(MemberRemoval) -> Change;

    Post "/clusters/{cluster}/groups/{group}/offset-deletions"
    preview_offset_deletion(cluster, group) body(OfTopic) -> Change;

    Post "/clusters/{cluster}/groups/{group}/deletions"
    preview_group_deletion(cluster, group) body(NoFields) -> Change;

    Post "/clusters/{cluster}/groups/{group}/config-changes"
    preview_group_config_change(cluster, group) body(ConfigChange) -> Change;
}
