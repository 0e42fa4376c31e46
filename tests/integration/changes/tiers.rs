//! Changes that would lose what is in remote storage.

use serde_json::json;
use weir_tests::{Kafka, eventually};

use super::{assert_blocked, assert_notes, preview_of, start_weir};

#[test]
fn turning_remote_storage_off_counts_what_it_deletes_and_its_index_is_guarded() {
    let kafka = Kafka::start(Kafka::NEWEST, &["--tiered"]);
    let name = "archived";
    let mib = (1 << 20).to_string();
    kafka.create_topic(
        name,
        1,
        json!({"remote.storage.enable": "true", "segment.bytes": mib, "local.retention.bytes": mib}),
    );
    kafka.produce(name, vec![json!({"value": "x".repeat(1000)}); 5000].into());
    kafka.commit("slow", &[(name, 0, 0)]);
    let weir = start_weir(&kafka);
    let off = json!({"set": {"remote.storage.enable": "false", "remote.log.delete.on.disable": "true"}});
    let change = eventually(
        || weir.preview("/topics/archived/config-changes", off.clone()),
        |change| preview_of(change)["deleted"].as_i64() > Some(2500),
    );
    assert_notes(&change, "deletes_records", &["only in remote storage"]);
    assert!(
        change["confirmation"].is_string() && preview_of(&change)["groups"][0]["group"] == "slow",
        "{change}"
    );
    weir.apply(&change);
    eventually(
        || kafka.watermarks(name, "start")[0],
        |start| Some(*start) >= preview_of(&change)["deleted"].as_i64(),
    );
    assert_notes(&weir.preview_undo(&change), "not_restorable", &["do not come back"]);

    for (route, body) in [("deletions", json!({})), ("partition-additions", json!({"partition_count": 99}))] {
        let change = weir.preview(&format!("/topics/__remote_log_metadata/{route}"), body);
        assert_blocked(&weir, &change, "internal_topic", &["internal"]);
    }
    weir.post("/topics/__remote_log_metadata/records", json!({"records": [{}]})).problem(409, "blocked");
}
