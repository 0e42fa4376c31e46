//! The OpenAPI document makes a client that works as generated.

use serde_json::{Value, json};
use weir_tests::{TOKEN, Weir, output_of, rig};

use crate::KAFKA;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn a_python_client_lists_groups_and_records() {
    KAFKA.create_topic("generated", 2, json!({}));
    KAFKA.produce(
        "generated",
        json!([{"value": "one", "headers": [["h", null]]}, {"key": "k"}, {"value": {"base64": "/w=="}}]),
    );
    KAFKA.commit("generated/a%2Fb", &[("generated", 0, 1)]);
    let (weir, dir) = (Weir::watching(&KAFKA.bootstrap), tempfile::tempdir().unwrap());
    let document = format!("{CHECKOUT}/openapi.yaml");
    output_of(
        rig(&[
            "openapi-generator",
            "generate",
            "-g",
            "python",
            "--package-name",
            "weir_client",
            "-i",
            &document,
            "-o",
        ])
        .arg(dir.path()),
    );

    let mut script = rig(&["python", &format!("{CHECKOUT}/tests/clients/read_with_python.py")]);
    let read: Value =
        serde_json::from_str(&output_of(script.arg(dir.path()).args([&weir.admin.url, TOKEN]))).unwrap();
    let expected = json!({
        "groups": [["generated/a%2Fb", "classic", 2, "exact"]],
        "committed": [1, null],
        "records": [[0, "one"], [1, null], [2, "/w=="]],
        "download": [255],
        "ends": [3, 0],
        "problem": "group_not_found",
        "new_state": "a_state_from_the_future",
    });
    assert_eq!(read, expected);
}
