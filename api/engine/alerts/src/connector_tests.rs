//! Tests of the rules about connectors, and of how their alerts are stored and sent.

use serde_json::{Value, json};
use weir_base::access::NameKind;
use weir_base::database::{from_stored, to_stored};
use weir_model::alerts::{AlertRuleDefinition, ChannelType, Measure, NotificationType};

use crate::destination::ChannelDestination;
use crate::lifecycle::StoredAlert;
use crate::measurements::{AlertSubject, RuleSelection};
use crate::messages::{QueuedNotification, compose};
use crate::rules::checked_rule;

fn alert(subject: AlertSubject) -> StoredAlert {
    StoredAlert::new("failed", &AlertRuleDefinition::on(Measure::ConnectorFailures), subject, 0)
}

fn sent_to(kind: ChannelType, subject: AlertSubject) -> Value {
    let channel = ChannelDestination {
        kind,
        url: "https://channel.example".into(),
        secret: None,
        carries: vec![],
        email: None,
    };
    let notification = QueuedNotification::alert(NotificationType::Firing, None, "shop", alert(subject));
    serde_json::from_str(&compose(&channel, "id", &[notification], "https://weir.example", 0).body).unwrap()
}

#[test]
fn a_rule_chooses_connectors_by_pattern_and_other_measures_refuse_that() {
    let rule = |measure| AlertRuleDefinition {
        warning: Some(1),
        connectors: Some(vec!["pay *".into()]),
        except: Some(vec!["*-trial".into()]),
        ..AlertRuleDefinition::on(measure)
    };
    let selection = RuleSelection::of(&checked_rule(rule(Measure::ConnectorFailures), |_| false).unwrap());
    let names = ["pay sink", "pay sink-trial", "search"];
    assert_eq!(names.map(|name| selection.has_connector(name)), [true, false, false]);
    for measure in [Measure::Lag, Measure::ConnectUnreachable] {
        assert!(checked_rule(rule(measure), |_| false).unwrap_err().detail.starts_with("connectors:"));
    }
}

#[test]
fn the_subject_is_read_back_as_it_was_stored() {
    for subject in [AlertSubject::connector("main", "sink"), AlertSubject::connect_cluster("main")] {
        let stored = alert(subject);
        let read: StoredAlert = from_stored(&to_stored(&stored).unwrap()).unwrap();
        assert_eq!((&read, read.subject.connect_name()), (&stored, Some("main")));
    }
}

#[test]
fn a_connectors_alert_belongs_to_the_connectors_team() {
    let of_connector = alert(AlertSubject::connector("main", "sink"));
    assert_eq!(of_connector.owned_name(), Some((NameKind::Connector, "sink")));
    assert_eq!(alert(AlertSubject::connect_cluster("main")).owned_name(), None);
}

#[test]
fn alertmanager_can_tell_connectors_and_sources_apart() {
    for (subject, expected) in [
        (AlertSubject::connector("main", "sink"), json!(["main", "sink", null])),
        (AlertSubject::connect_cluster("main"), json!(["main", null, null])),
        (AlertSubject::named("source", "kept"), json!([null, null, "kept"])),
    ] {
        let sent = sent_to(ChannelType::Alertmanager, subject);
        let labels = &sent[0]["labels"];
        assert_eq!(json!([labels["connect"], labels["connector"], labels["weir_source"]]), expected);
    }
}

#[test]
fn webhooks_and_slack_say_where_a_connector_runs() {
    let sent = |kind| sent_to(kind, AlertSubject::connector("main", "sink"));
    let hooked = sent(ChannelType::Webhook);
    assert_eq!([&hooked["alert"]["connect"], &hooked["alert"]["connector"]], ["main", "sink"]);
    assert!(sent(ChannelType::Slack)["text"].as_str().unwrap().contains("Connect cluster: main"));
}
