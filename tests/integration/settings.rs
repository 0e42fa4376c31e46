use serde_json::{Value, json};
use weir_tests::Weir;

use crate::{KAFKA, each};

fn described(settings: &[Value], name: &str) -> Value {
    let setting = settings.iter().find(|setting| setting["name"] == name).unwrap();
    json!([setting["value"], setting["source"], setting["default"]])
}

#[test]
fn a_topics_settings_say_where_each_value_comes_from() {
    KAFKA.create_topic("settings-topic", 1, json!({"cleanup.policy": "compact", "segment.ms": "60000"}));
    let weir = Weir::watching(&KAFKA.bootstrap);
    let settings = weir.items("/topics/settings-topic/config");
    assert_eq!(described(&settings, "cleanup.policy"), json!(["compact", "topic", "delete"]));
    assert_eq!(described(&settings, "segment.ms"), json!(["60000", "topic", "604800000"]));
    assert_eq!(described(&settings, "compression.type"), json!(["producer", "default", "producer"]));
    // The broker's file sets log.retention.hours, and the broker calls the result its default.
    assert_eq!(described(&settings, "retention.ms"), json!(["360000000", "broker_file", "604800000"]));

    let reported = KAFKA.tool("configs", &["--describe", "--all", "--topic", "settings-topic"]);
    assert_eq!(reported.matches("sensitive=").count(), settings.len());
    for setting in &settings {
        let line = format!(
            " {}={} ",
            setting["name"].as_str().unwrap(),
            setting["value"].as_str().unwrap_or("null")
        );
        assert!(reported.contains(&line), "{line}");
    }
    assert_eq!(
        each(
            &weir.items("/topics/settings-topic/config?changed=true&search=c&sort=source&limit=1")[..1],
            "name"
        ),
        json!(["cleanup.policy"])
    );
}

#[test]
fn a_brokers_secrets_are_marked_and_never_sent() {
    let settings = Weir::watching(&KAFKA.bootstrap).items("/brokers/1/config?limit=500");
    assert_eq!(described(&settings, "log.retention.hours"), json!(["100", "broker_file", "168"]));
    let secret = settings.iter().find(|setting| setting["name"] == "ssl.keystore.password").unwrap();
    assert_eq!((&secret["sensitive"], &secret["value"]), (&json!(true), &Value::Null));
    assert!(!Value::from(settings).to_string().contains("throw-away"));
}
