//! Alerts, with their rules, channels and silences.

use weir_model::Page;
use weir_model::alerts::{
    Alert, AlertFilter, AlertRule, AlertRuleDefinition, Channel, ChannelDefinition, ChannelTest, Silence,
    SilenceInput, SilenceMatches, SilenceQuery,
};

endpoints! {
    Get "/clusters/{cluster}/alerts"
    list_alerts(cluster) query(filter: AlertFilter) -> Page<Alert>;

    Get "/alert-rules"
    list_alert_rules() -> Page<AlertRule>;

    Put "/alert-rules/{name}"
    put_alert_rule(name) body(AlertRuleDefinition) -> AlertRule;

    Delete "/alert-rules/{name}"
    delete_alert_rule(name) -> ();

    Get "/alert-channels"
    list_channels() -> Page<Channel>;

    Put "/alert-channels/{name}"
    put_channel(name) body(ChannelDefinition) -> Channel;

    Delete "/alert-channels/{name}"
    delete_channel(name) -> ();

    Post "/alert-channels/{name}/tests"
    test_channel(name) -> ChannelTest;

    Get "/clusters/{cluster}/silences"
    list_silences(cluster) -> Page<Silence>;

    Get "/clusters/{cluster}/silence-matches"
    find_silence_matches(cluster) query(query: SilenceQuery) -> SilenceMatches;

    Post "/clusters/{cluster}/silences"
    create_silence(cluster) body(SilenceInput) -> Silence;

    Delete "/clusters/{cluster}/silences/{id}"
    end_silence(cluster, id) -> ();
}
