//! Connect returns passwords in clear, and Weir must not.

use serde_json::{Value, json};
use weir_tests::{Weir, eventually};

use super::{blockers, listed, path_of, with_connect, with_settings, worker};
use crate::{KAFKA, array, assert_mentions, each, said};

/// Every secret here has this in it.
const MARK: &str = "hunter2";

#[test]
fn no_secret_is_shown_or_stored_and_none_is_kept_for_a_new_destination() {
    let name = "secretive";
    let data = tempfile::tempdir().unwrap();
    let options = [
        "--bootstrap",
        &KAFKA.bootstrap,
        "--sample-interval",
        "1s",
        "--data-dir",
        data.path().to_str().unwrap(),
    ];
    let weir =
        with_connect(Weir::start_with(&options, &[("WEIR_LOG", "weir=debug")]).sampled(), &worker().url);
    let mut answers = Vec::<Value>::new();
    KAFKA.create_topic("connect-secretive", 1, json!({}));
    worker().append("secretive.properties", &["password=provided"]);
    let reference = format!("${{file:{}:password}}", worker().file("secretive.properties"));
    let config = with_settings(
        worker().file_sink("connect-secretive", "secretive.out"),
        json!({
            "connection.password": "hunter2-named",
            "connection.url": "jdbc:postgresql://app:hunter2-in-url@db/shop?sslpassword=hunter2-in-query&x=1",
            "login": r#"org.example.Module required username="app" password="hunter2 in jaas";"#,
            "proxy.password": reference,
        }),
    );
    let creation = weir.preview("/connect/main/connector-creations", json!({"name": name, "config": config}));
    answers.extend([creation.clone(), weir.apply(&creation)]);
    let stored = worker().config(name);
    assert_eq!(stored, with_settings(config, json!({"name": name})));

    let page = weir.json(&path_of(name, ""));
    let shown = &page["config"];
    assert_eq!(shown["connection.password"], "•••");
    assert_eq!(shown["connection.url"], "jdbc:postgresql://app:•••@db/shop?sslpassword=•••&x=1");
    assert_eq!(shown["login"], r#"org.example.Module required username="app" password="•••";"#);
    assert_eq!(shown["proxy.password"], reference);

    let edits = path_of(name, "/config-changes");
    let edit =
        |settings: Value| weir.preview(&edits, json!({"config": with_settings(shown.clone(), settings)}));
    let harmless = weir.apply(&edit(json!({"errors.log.enable": true})));
    assert_eq!(worker().config(name), with_settings(stored.clone(), json!({"errors.log.enable": "true"})));
    answers.push(weir.apply(&weir.preview_undo(&harmless)));
    assert_eq!(worker().config(name), stored);

    for redirection in [
        json!({"connection.url": "jdbc:postgresql://elsewhere/shop"}),
        json!({"connection.url": "jdbc:postgresql://app:•••@elsewhere/shop?sslpassword=•••&x=1"}),
        json!({"proxy.host": "elsewhere"}),
    ] {
        let redirected = edit(redirection.clone());
        assert_eq!(blockers(&redirected), json!(["secret_needed"]));
        assert_mentions(said(&redirected["blockers"], "secret_needed"), &["connection.password"]);
        weir.try_to_apply(&redirected).problem(409, "blocked");
        let draft = json!({"name": name, "config": with_settings(shown.clone(), redirection)});
        let validation = weir.post("/connect/main/validations", draft).json();
        let setting =
            array(&validation["settings"]).iter().find(|it| it["name"] == "connection.password").unwrap();
        assert_mentions(&setting["errors"], &["Enter this secret again"]);
        answers.extend([redirected, validation]);
    }
    assert_eq!(blockers(&edit(json!({"comment": "•••"}))), json!(["secret_needed"]));
    assert_eq!(blockers(&edit(json!({"connection.password": "hunter2-named"}))), json!(["nothing_to_do"]));

    let waiting = edit(json!({"errors.log.enable": true}));
    let rotation = weir.apply(&edit(json!({"connection.password": "hunter2-rotated"})));
    assert_eq!(each(array(&rotation["steps"]), "after"), json!(["••• (a new secret)"]));
    assert_eq!(worker().config(name)["connection.password"], "hunter2-rotated");
    assert_mentions(weir.try_to_apply(&waiting).problem(409, "stale"), &["fingerprint of its secrets"]);
    assert_mentions(
        weir.act_on(&rotation, "undos", json!({})).problem(422, "not_supported"),
        &["earlier secret"],
    );
    assert_mentions(
        weir.act_on(&rotation, "previews", json!({})).problem(409, "secrets_unreadable"),
        &["erased"],
    );

    // The task fails with the name of a file that it can't create, which here has a password in it.
    let failing = with_settings(worker().config(name), json!({"file": "/nowhere/hunter2-rotated"}));
    worker().put(name, &failing);
    assert_mentions(&worker().wait_for(name, "RUNNING", "FAILED")["tasks"][0]["trace"], &[MARK]);
    let row = listed(&weir, name, |row| row["failed_tasks"] == 1);
    assert_eq!(row["cause"], "NoSuchFileException: /nowhere/•••");
    answers.extend([weir.json(&path_of(name, ""))["tasks"].take(), weir.json("/attention?search=secretive")]);
    worker().put(name, &stored);
    eventually(|| weir.json(&path_of(name, ""))["config"].take(), |config| config == shown);

    answers.extend(weir.items("/connect/main/configurations"));
    answers.extend([
        page.clone(),
        rotation,
        weir.apply(&weir.preview(&path_of(name, "/deletions"), json!({}))),
    ]);
    let exports = ["/api/v1/audit-export?format=jsonl", "/metrics"].map(|path| weir.admin.get(path).text());
    assert_mentions(&exports[0], &["Create the connector secretive", "connection.password"]);
    let files =
        std::fs::read_dir(data.path()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    let texts = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    for text in texts.chain(answers.iter().map(Value::to_string)).chain(exports).chain([weir.log()]) {
        assert!(!text.contains(MARK), "{text:.3000}");
    }
}

#[test]
fn a_setting_that_only_its_type_marks_as_a_password_is_hidden() {
    let name = "typed";
    let chain = json!({"ssl.keystore.certificate.chain": "hunter2-typed"});
    let config = with_settings(worker().mirror_source(&KAFKA, "typed", "connect-nothing"), chain);
    let weir = super::start_weir();
    let creation = json!({"name": name, "config": config, "state": "stopped"});
    let created = weir.apply(&weir.preview("/connect/main/connector-creations", creation));
    assert!(!created.to_string().contains(MARK), "{created}");
    assert_eq!(worker().status(name)["connector"]["state"], "STOPPED");
    let shown = weir.json(&path_of(name, ""))["config"].take();
    assert_eq!([&shown["ssl.keystore.certificate.chain"], &shown["topics"]], ["•••", "connect-nothing"]);
    worker().delete(name);
}
