//! A topic's profile, and the hint that a skewed partition gives its groups.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::schemas::{Registry, order, weir_sampling_every, weir_with};
use super::{CLUSTER, NOON, lasting_topic, topic_of};
use crate::pipelines::exits;
use crate::{KAFKA, array, assert_mentions, each, said};

fn field<'a>(profile: &'a Value, path: &str) -> &'a Value {
    array(&profile["fields"])
        .iter()
        .find(|field| field["path"] == path)
        .unwrap_or_else(|| panic!("no {path}: {profile}"))
}

#[test]
fn a_profile_has_fields_sizes_tombstones_and_hot_keys_for_a_topic_and_its_source() {
    let topic = "profile_shop";
    KAFKA.create_topic(topic, 2, json!({}));
    let record = |n: i64| {
        let mut value = json!({"status": if n % 4 == 0 { "failed" } else { "paid" }, "items": [{"sku": "A"}, {"sku": "A"}], "a.b": n});
        if n % 10 == 1 {
            value["coupon"] = if n < 70 { json!(null) } else { json!(0.5) };
        }
        let key = if n < 60 { "whale".to_owned() } else { format!("k{n}") };
        json!({"partition": i32::from(n >= 80), "key": key, "value": (n < 95).then(|| value.to_string()), "headers": [["source", "web"]]})
    };
    KAFKA.produce(topic, (0..100).map(record).collect());
    let weir = Weir::watching(&KAFKA.bootstrap);
    assert_eq!(weir.post("/sources", json!({"name": topic, "topic": topic})).status, 201);
    eventually(|| weir.json(&format!("/sources/{topic}")), |source| source["rows"] == 100);
    for list in ["topics", "sources"] {
        let profile = weir.json(&format!("/{list}/{topic}/profile"));
        assert_mentions(&profile["sample"], &["This is a sample of", "100 r"]);
        assert_eq!([&profile["sampled"], &profile["tombstones"], &profile["without_key"]], [100, 5, 0]);
        assert_eq!([&profile["key_sizes"]["min"], &profile["key_sizes"]["median"]], [3, 5]);
        assert_eq!(
            field(&profile, "value.status")["commonest"],
            json!([{"json": "\"paid\"", "count": 71}, {"json": "\"failed\"", "count": 24}])
        );
        let coupon = field(&profile, "value.coupon");
        assert_eq!((&coupon["present"], &coupon["types"]), (&json!(10), &json!(["null", "decimal"])));
        let sku = field(&profile, "value.items.sku");
        assert_eq!(
            (&sku["lists"], &sku["commonest"][0]["count"]),
            (&json!(["never", "always", "never"]), &json!(95))
        );
        assert_eq!(
            [&field(&profile, r#"value["a.b"]"#)["distinct"], &field(&profile, "headers.source")["present"]],
            [95, 100]
        );
        assert_eq!(
            each(array(&profile["partitions"]), "hot_keys"),
            json!([[{"json": "\"whale\"", "count": 60}], []])
        );
        assert_eq!(each(array(&profile["partitions"]), "sampled"), json!([80, 20]));
    }
    let columns = weir.json(&format!(
        "/topics/{topic}/records?partition=0&limit=1&fields=value.items.sku,value%5B%22a.b%22%5D"
    ));
    assert_eq!(
        columns["items"][0]["fields"],
        json!({"value.items.sku": r#"["A","A"]"#, r#"value["a.b"]"#: "0"})
    );
    assert_mentions(
        exits(0, weir.cli(&format!("profile {topic}"))).0,
        &["This is a sample of 100 records", "value.items.sku", "\"whale\" 75.0%"],
    );
}

#[test]
fn the_sample_is_the_latest_records_and_is_bounded() {
    KAFKA.filled_topic("profile-large", 2, 8000);
    let map = Value::from_iter((0..400).map(|n| (format!("f{n}"), json!(n))));
    topic_of("profile-wide", [json!({"attributes": map, "status": "paid"}).to_string()]);
    KAFKA.create_topic("profile-heavy", 24, json!({}));
    KAFKA.witness.ask("fill", json!({"topics": ["profile-heavy"], "count": 20, "size": 100_000}));
    topic_of("profile-empty", [""; 0]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let large = weir.json("/topics/profile-large/profile");
    assert_eq!([&large["sampled"], &large["partitions"][0]["offsets"]], [10_000, 8000]);
    assert_eq!(field(&large, "value.index")["commonest"][0]["json"], "3000");
    let wide = weir.json("/topics/profile-wide/profile");
    assert_ne!(said(&wide["notices"], "profile_cut"), "");
    assert_eq!(field(&wide, "value.status")["present"], 1);
    // A slow machine may run out of time, which must then be said.
    let heavy = weir.json("/topics/profile-heavy/profile");
    let is_even = each(array(&heavy["partitions"]), "sampled") == json!(vec![14; 24]);
    assert!(is_even || !said(&heavy["notices"], "partly_read").is_empty(), "{}", heavy["partitions"]);
    assert_eq!(weir.json("/topics/profile-empty/profile")["value_sizes"], Value::Null);
}

#[test]
fn a_busy_partition_weighs_as_much_in_the_sample_as_in_the_topic() {
    KAFKA.filled_topic("profile-uneven", 2, 4000);
    KAFKA.produce("profile-uneven", json!(vec![json!({"partition": 1, "key": "hot", "value": "{}"}); 8000]));
    let profile = Weir::watching(&KAFKA.bootstrap).json("/topics/profile-uneven/profile");
    assert_eq!(each(array(&profile["partitions"]), "sampled"), json!([2500, 7500]));
    assert_eq!(field(&profile, "key")["commonest"][0]["json"], "\"hot\"");
}

#[test]
fn schema_versions_in_use_are_named_to_those_who_may_read_the_subject() {
    let topic = "profile-avro";
    let registry = Registry::start();
    let id = registry.avro_topic(topic);
    registry.produce(topic, None, json!([order(1, "Ada", "1.00"), order(2, "Bo", "2.50")]));
    KAFKA.produce(topic, json!([{"value": "{broken"}]));
    let weir = registry.weir();
    let profile = weir.json(&format!("/topics/{topic}/profile"));
    let in_use = ["schema_type", "schema", "subject", "version", "records"]
        .map(|name| profile["formats"][0][name].clone());
    assert_eq!(json!(in_use), json!(["avro", format!("schema {id}"), format!("{topic}-value"), 1, 2]));
    assert_eq!(
        [&profile["formats"][1]["format"], &profile["formats"][1]["undecodable"]],
        [&json!("json"), &json!(1)]
    );
    assert_eq!(field(&profile, "value.total")["types"], json!(["decimal"]));
    let reader = weir.user_with("profiler", &[("record:read", topic)]);
    assert_eq!(
        reader.get(&format!("{CLUSTER}/topics/{topic}/profile")).json()["formats"][0]["subject"],
        Value::Null
    );
}

#[test]
fn a_profile_tells_nothing_of_what_is_masked() {
    let secrets =
        [("profile-masked-a", json!("4111")), ("profile-masked-b", json!({"long": [4222, 4222, 4222]}))];
    for (topic, secret) in &secrets {
        lasting_topic(topic, 1);
        let value = json!({"card": secret, "shop": "north"}).to_string();
        let record = json!({"key": format!("card {secret}"), "value": value, "headers": [["auth", secret.to_string()]], "timestamp": NOON});
        KAFKA.produce(topic, json!([record, record]));
    }
    let weir = weir_with(
        json!({"records": {"masks": [{"topics": "profile-masked-*", "fields": ["key", "value.card", "headers.auth"]}]}}),
    );
    let reader = weir.user_with("profiler", &[("record:read", "profile-masked-*")]);
    let [a, b] = secrets.map(|(topic, _)| reader.get(&format!("{CLUSTER}/topics/{topic}/profile")).json());
    assert_eq!(a, b);
    assert!(
        ["key", "value.card", "headers.auth"].iter().all(|path| field(&a, path)["masked"] == true),
        "{a}"
    );
    assert_eq!(
        [&field(&a, "value.shop")["masked"], &a["partitions"][0]["hot_keys"]],
        [&json!(false), &json!([])]
    );
}

#[test]
fn a_skewed_partition_is_a_hint_on_the_group_that_it_slows() {
    let topic = "profile-skewed";
    KAFKA.filled_topic(topic, 3, 20);
    KAFKA.produce(topic, (0..940).map(|_| json!({"partition": 1, "key": "whale", "value": "x"})).collect());
    KAFKA.commit("skew-behind", &[(topic, 0, 20), (topic, 1, 100), (topic, 2, 20)]);
    KAFKA.commit("skew-done", &[(topic, 0, 20), (topic, 1, 960), (topic, 2, 20)]);
    KAFKA.commit("skew-gone", &[(topic, 0, 20), (topic, 1, 100), (topic, 2, 20)]);
    KAFKA.join("skew-reader", "skew-behind", topic);
    let weir = weir_sampling_every("1s", json!({}));
    let status = |group: &str| {
        eventually(|| weir.json(&format!("/groups/{group}/status")), |status| status["topics"][0].is_object())
    };
    let behind =
        eventually(|| status("skew-behind"), |status| !said(&status["hints"], "skewed_partition").is_empty());
    KAFKA.leave("skew-reader");
    assert_mentions(
        said(&behind["hints"], "skewed_partition"),
        &["Partition 1 of profile-skewed", "96%", "100% of the group's lag"],
    );
    assert_eq!(behind["topics"][0]["skewed_partition"], 1);
    assert_eq!(
        ["skew-done", "skew-gone"].map(|group| status(group)["hints"].clone()),
        [json!([]), json!([])]
    );
}
