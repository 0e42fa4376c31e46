//! Every operation in the OpenAPI document, called as nobody, as a viewer and as another team.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};
use weir_tests::Connect;

use super::leaks::Hidden;
use super::{Caller, assert_forbidden, everywhere, give, grant, person, text};
use crate::{assert_omits, without_durations};

/// An operation, what a viewer lacks for it, and its body or query. `NAME` is a topic, a group and a connector.
const OPERATIONS: &str = r#"
check_health public
check_ready public
read_openapi public
find_session public
set_up public {}
sign_in public {}
sign_out public
start_sign_on public
finish_sign_on public
change_password nothing {"current_password": "a wrong guess", "password": "a wrong guess"}
list_permissions nothing
list_roles nothing
list_tokens nothing
create_token nothing {"name": "walk", "permissions": ["cluster:read"]}
revoke_token nothing
read_metrics nothing
stream_signals nothing
search_names nothing ?search=walk
list_clusters nothing
find_cluster nothing
list_capabilities nothing
list_sampling_passes nothing
find_quorum nothing
list_brokers nothing
find_broker nothing
list_broker_settings nothing
list_topics nothing ?internal=true
find_topic nothing
list_topic_settings nothing
list_consumers nothing
list_groups nothing
list_subscriptions nothing
find_group nothing
list_group_lag nothing
export_offsets nothing
list_acls nothing
check_access nothing ?principal=User:a&operation=read&resource_type=topic&resource_name=NAME
list_transactions nothing
list_hanging_transactions nothing ?topic=NAME
list_changes nothing
list_approvals nothing
find_change nothing
find_group_status nothing
find_group_history nothing
find_topic_history nothing
find_cluster_history nothing
find_broker_history nothing
find_broker_metrics nothing
find_topic_flow nothing
list_cluster_events nothing
list_broker_events nothing
list_topic_events nothing
list_group_events nothing
list_broken_promises nothing
list_concerns nothing
list_retentions nothing
find_retention nothing
list_disks nothing
wait_for_group nothing ?empty=true&timeout_seconds=0
wait_for_health nothing ?timeout_seconds=0
find_state nothing
list_replicas nothing
check_stop nothing
wait_for_broker nothing ?timeout_seconds=0
find_reassignments nothing
export_assignments nothing
list_principals nothing
find_principal nothing
list_quotas nothing
check_quota nothing
list_group_settings nothing
preview_reassignment partition:manage {"drain": [1]}
preview_reassignment_change partition:manage {"cancel": true}
preview_leader_election partition:manage {"topic": "NAME"}
preview_broker_removal broker:manage {}
preview_broker_config_change broker:manage {"remove": ["log.retention.ms"]}
preview_all_brokers_config_change broker:manage {"remove": ["log.retention.ms"]}
preview_group_config_change subscription:configure {"remove": ["consumer.session.timeout.ms"]}
preview_credential_change credential:write {"user": "NAME", "delete": true}
preview_quota_change quota:write {"entity": {"user": "NAME"}, "remove": ["producer_byte_rate"]}
list_alerts nothing
list_silences nothing
find_silence_matches nothing ?group=NAME
create_silence alert:silence {"group": "NAME", "duration_seconds": 60}
end_silence alert:silence
put_replay_window destination:update {"replay_window_ms": 60000}
list_alert_rules weir:administer
put_alert_rule weir:administer {"measure": "lag", "warning": 1}
delete_alert_rule weir:administer
list_channels weir:administer
put_channel weir:administer {"type": "slack"}
delete_channel weir:administer
test_channel weir:administer
list_all_sources nothing
list_sources nothing
find_source nothing
create_source source:manage {"name": "walk", "topic": "NAME"}
update_source source:manage {"paused": true}
delete_source source:manage
preview_source_deletion source:manage {}
preview_source_limit_change source:manage {"keep_ms": 60000}
list_rows record:read
find_facets record:read
count_rows record:read
stream_row_counts record:read
export_row_counts record:export
find_source_profile record:read
find_row record:read
download_row record:read
take_over_source source:manage
preview_replay record:produce {"to": "NAME", "records": [{"partition": 0, "offset": 0}]}
list_connect_clusters nothing
find_connect_cluster weir:administer
put_connect_cluster weir:administer {"url": "http://127.0.0.1:1"}
remove_connect_cluster weir:administer
list_connectors nothing
find_connector nothing
list_connector_offsets nothing
wait_for_connector nothing ?timeout_seconds=0
list_connector_plugins nothing
list_connector_configurations nothing
validate_connector connector:write {"name": "NAME", "config": {"connector.class": "FileStreamSource"}}
preview_connector_creation connector:write {"name": "NAME", "config": {"connector.class": "FileStreamSource"}}
preview_connector_config_change connector:write {"set": {"tasks.max": "2"}}
preview_connector_state_change connector:operate {"to": "paused"}
preview_connector_restart connector:operate {}
preview_connector_offset_change connector:seek {"reset": true}
preview_connector_deletion connector:delete {}
list_subjects nothing
find_schema nothing ?uploaded=true
compare_schemas nothing
list_subject_states nothing
find_registry nothing
check_schema nothing {"type": "avro", "schema": "[]"}
preview_schema_registration schema:write {"type": "avro", "schema": "[]"}
preview_compatibility_change schema:write {"level": "full"}
preview_global_compatibility_change schema:write {"level": "full"}
preview_schema_deletion schema:delete {}
list_records record:read
find_record record:read
find_suspects record:read
download_record record:read
stream_records record:read ?contains=key
tail_records record:read
export_records record:export
count_records record:read
stream_record_counts record:read
export_record_counts record:export
find_topic_profile record:read
search_topics record:read ?topics=NAME
stream_timeline record:read ?topics=NAME
export_timeline record:export ?topics=NAME
produce_records record:produce {"records": [{}]}
preview_republication record:read {"to": "NAME-copy", "records": [{"partition": 0, "offset": 0}]}
find_republication_samples nothing
preview_repetition record:produce {}
count_dead_letters record:read
find_record_template record:produce
produce_file record:produce {"value": {"data": "a"}}
start_restoration record:produce {"digest": "a", "records": 1}
restore_part record:produce {}
preview_copying_skip subscription:seek {"topic": "NAME", "partition": 0, "offset": 5, "copy_to": "NAME-copy"}
pause_change subscription:seek {}
resume_change subscription:seek {}
throttle_change subscription:seek {}
delete_record record:read
copy_record record:read
move_record record:read
retry_record record:read
list_audit_entries audit:read
find_audit_entry audit:read
export_audit audit:read
preview_offset_reset subscription:seek {"to": {"type": "earliest"}}
preview_offset_import subscription:seek NAME,0,1
preview_record_skip subscription:seek {"topic": "NAME", "partition": 0, "offset": 5}
preview_purge subscription:purge {"topic": "NAME"}
preview_member_removal subscription:remove-member {"instance_id": "pod-0"}
preview_offset_deletion subscription:delete {"topic": "NAME"}
preview_group_deletion subscription:delete {}
preview_topic_creation destination:create {"name": "NAME", "partition_count": 1}
preview_config_change destination:update {"set": {"retention.ms": "1"}}
preview_partition_addition destination:update {"partition_count": 9}
preview_truncation destination:truncate {"before": {"type": "time", "time": "2020-01-01T00:00:00Z"}}
preview_topic_deletion destination:delete {}
preview_acl_change access-rule:write {"remove": [ACL]}
preview_transaction_abort transaction:abort {"transactional_id": "NAME"}
preview_hanging_transaction_abort transaction:abort {"topic": "NAME", "partition": 0, "producer_id": 1}
apply_change subscription:seek {}
cancel_change subscription:seek {}
preview_again subscription:seek {}
preview_undo subscription:seek {}
approve_change change:approve {}
reject_change change:approve {"reason": "No"}
list_all_audit_entries weir:administer
find_any_audit_entry weir:administer
export_all_audit weir:administer
register_cluster weir:administer {"name": "NAME"}
test_connection weir:administer {"name": "NAME"}
find_connection weir:administer
put_connection weir:administer {}
remove_cluster weir:administer
update_policy weir:administer {"approval_required": []}
find_record_settings weir:administer
put_record_settings weir:administer {}
try_mask weir:administer {"topics": "NAME", "fields": ["value.card"]}
put_role weir:administer {"permissions": []}
delete_role weir:administer
list_teams weir:administer
find_team weir:administer
put_team weir:administer {"grants": []}
delete_team weir:administer
list_users weir:administer
create_user weir:administer {"name": "NAME"}
update_user weir:administer {"disabled": true}
delete_user weir:administer
"#;

struct Operation {
    id: String,
    method: String,
    path: String,
    lacks: &'static str,
    input: &'static str,
}

/// What fills an operation's blanks.
#[derive(Clone, Copy)]
struct Blanks<'a> {
    cluster: &'a str,
    name: &'a str,
    change: &'a str,
    entry: &'a str,
    token: &'a str,
}

fn operations(document: &Value) -> Vec<Operation> {
    let mut covered =
        BTreeMap::from_iter(OPERATIONS.trim().lines().map(|line| line.split_once(' ').unwrap()));
    let mut operations = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let id = text(&operation["operationId"]).to_owned();
            let rest = covered.remove(&*id).unwrap_or_else(|| panic!("add {id} to OPERATIONS"));
            let (lacks, input) = rest.split_once(' ').unwrap_or((rest, ""));
            operations.push(Operation {
                id,
                method: method.to_uppercase(),
                path: path.clone(),
                lacks,
                input,
            });
        }
    }
    assert!(covered.is_empty(), "these are gone: {covered:?}");
    operations
}

impl Operation {
    /// The path and the body.
    fn request(&self, blanks: Blanks) -> (String, String) {
        let input = self.input.replace("ACL", &Hidden::acl("NAME").to_string()).replace("NAME", blanks.name);
        let (query, body) = if input.starts_with('?') { (&*input, "") } else { ("", &*input) };
        let id = [
            ("/changes/", blanks.change),
            ("/audit/", blanks.entry),
            ("/silences/", blanks.entry),
            ("/tokens/", blanks.token),
        ]
        .into_iter()
        .find_map(|(list, id)| self.path.contains(list).then_some(id));
        let source = blanks.name.replace('-', "_");
        let segments = self.path.split('/').map(|segment| match segment {
            "{cluster}" => blanks.cluster,
            "{name}" if self.path.contains("/sources/") => &source,
            "{topic}" | "{group}" | "{name}" | "{subject}" => blanks.name,
            "{id}" => id.unwrap_or("1"),
            "{partition}" | "{offset}" => "0",
            "{part}" => "value",
            "{connect}" => "main",
            "{principal}" => "User:a",
            _ if segment.starts_with('{') => panic!("{} has a new blank, {segment}", self.id),
            _ => segment,
        });
        (Vec::from_iter(segments).join("/") + query, body.to_owned())
    }

    fn call(&self, caller: &Caller, blanks: Blanks) -> weir_tests::Answer {
        let (path, body) = self.request(blanks);
        caller.0.with("Content-Type", "application/json").send(&self.method, &path, &body)
    }

    /// The answer to a request that names something hidden must be the answer for something absent.
    fn assert_alike(&self, caller: &Caller, hidden: Blanks, absent: Blanks) {
        let [for_hidden, for_absent] = [hidden, absent].map(|blanks| {
            let answer = self.call(caller, blanks);
            let source = blanks.name.replace('-', "_");
            let echoes = [blanks.cluster, &source, blanks.name, blanks.change, blanks.entry, blanks.token];
            let text = without_durations(&answer.text());
            (answer.status, echoes.iter().fold(text, |text, echo| text.replace(echo, "…")))
        });
        // What Kafka can't do to a record is 422 whatever is named.
        // A pattern that matches no topic gets an empty result.
        let is_pattern = self.input.starts_with("?topics=") && for_hidden.1.contains("topics_unmatched");
        assert!(is_pattern || [403, 404, 422].contains(&for_hidden.0), "{}: {for_hidden:?}", self.id);
        assert_eq!(for_hidden, for_absent, "{}", self.id);
    }
}

#[test]
fn every_operation_as_nobody_as_a_viewer_and_as_another_team() {
    let hidden = Hidden::new("walk");
    let weir = &hidden.weir;
    let outsider = &hidden.outsider;
    let nobody = Caller(weir.anonymous.clone());
    let with_connectors = |mut grant: Value, pattern: &str| {
        grant["connectors"] = json!([pattern]);
        [grant]
    };
    let viewer = person(weir, "viewer", &with_connectors(everywhere("viewer"), "*"));
    give(weir, "outsider", &with_connectors(grant("administrator", "walk-own*"), "walk-own*"));
    let worker = Connect::shared(&crate::KAFKA);
    worker.create("walk-secret", &worker.file_source("walk.in", "walk-secret"));
    assert_eq!(weir.put("/connect/main", json!({"url": worker.url})).status, 200);
    assert_eq!(weir.post("/sources", json!({"name": "walk_secret", "topic": "walk-secret"})).status, 201);
    let entry = weir.audit_of(&hidden.applied).remove(0);
    let token = hidden.insider.new_token(json!({"permissions": ["cluster:read"]}));
    let [change, entry, token] = [&hidden.applied, &entry, &token].map(|it| text(&it["id"]));
    let secret = Blanks { cluster: "default", name: "walk-secret", change, entry, token };
    let no_id = "01900000-0000-7000-8000-000000000000";
    let absent =
        Blanks { cluster: "default", name: "walk-absent", change: no_id, entry: no_id, token: no_id };

    for operation in operations(&nobody.json("/openapi.json")) {
        let id = &*operation.id;
        if operation.lacks == "public" {
            assert_omits(operation.call(&nobody, secret).text(), &hidden.traces());
            continue;
        }
        operation.call(&nobody, secret).problem(401, "unauthenticated");
        if id == "stream_signals" {
            let mut lines = BufReader::new(outsider.0.stream(&operation.path)).lines().map(Result::unwrap);
            let signal = lines.find(|line| line.contains("cluster")).unwrap();
            assert_omits(signal, &hidden.traces());
            continue;
        }

        let answer = operation.call(&viewer, secret);
        match (operation.lacks, id) {
            ("nothing", "change_password") => assert_eq!(answer.status, 400),
            ("nothing", "revoke_token" | "find_schema") => assert_eq!(answer.status, 404),
            ("nothing", "compare_schemas") => assert_eq!(answer.status, 404),
            ("nothing", "list_subject_states" | "find_registry" | "check_schema") => {
                answer.problem(422, "no_registry");
            }
            ("nothing", "find_republication_samples") => drop(answer.problem(422, "not_supported")),
            ("nothing", "wait_for_health" | "wait_for_broker") => {
                assert!([200, 409].contains(&answer.status), "{answer:?}")
            }
            ("nothing", "create_token") => assert_eq!(answer.status, 201),
            ("nothing", _) => {
                assert_eq!((&*operation.method, answer.status), ("GET", 200), "{id}: {answer:?}")
            }
            (permission, _) => {
                assert_eq!(answer.status, 403, "{id}: {answer:?}");
                assert_forbidden(answer, &[permission]);
            }
        }

        if operation.request(secret) == operation.request(absent) {
            let answer = operation.call(outsider, secret);
            let needs_every_name = ["weir:administer", "partition:manage", "broker:manage"]
                .contains(&operation.lacks)
                || id == "preview_global_compatibility_change";
            assert_eq!(answer.status == 403, needs_every_name, "{id}: {answer:?}");
            assert_omits(format!("{id}: {}", answer.text()), &hidden.traces());
        } else {
            operation.assert_alike(outsider, secret, absent);
        }
        if operation.path.contains("{cluster}") {
            let own = |cluster| Blanks { cluster, name: "walk-own", ..secret };
            operation.assert_alike(outsider, own("classified"), own("nonexistent"));
        }
    }
    assert_eq!(crate::KAFKA.committed("walk-secret"), [1, 3]);
    worker.wait_for("walk-secret", "RUNNING", "RUNNING");
    worker.delete("walk-secret");
}
