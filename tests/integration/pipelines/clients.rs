//! The OpenAPI document makes clients that work as generated, and every answer matches it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use weir_tests::{Connect, Kafka, SchemaRegistry, TOKEN, Weir, output_of, rig};

use super::CHECKOUT;
use crate::KAFKA;

/// `build` gets the generated folder and gives the program, which then gets Weir's URL, a token and a name.
fn goes_through_its_paces(generator: &str, properties: &str, build: impl Fn(&Path) -> Command) -> Value {
    let name = format!("generated-{generator}");
    KAFKA.create_topic(&name, 2, json!({}));
    KAFKA.produce(
        &name,
        json!([{"value": "one", "headers": [["h", null]]}, {"key": "k"}, {"value": {"base64": "/w=="}}]),
    );
    KAFKA.commit(&format!("{name}/a%2Fb"), &[(&name, 0, 1)]);
    let weir = Weir::watching(&KAFKA.bootstrap);
    let dir = tempfile::tempdir().unwrap();
    let options = [
        "-g",
        generator,
        "-i",
        &format!("{CHECKOUT}/openapi.yaml"),
        "-p",
        properties,
        "--global-property",
        "apiTests=false,modelTests=false,apiDocs=false,modelDocs=false",
    ];
    output_of(rig(&["openapi-generator", "generate"]).args(options).arg("-o").arg(dir.path()));
    let seen: Value = output_of(build(dir.path()).args([&weir.admin.url, TOKEN, &name])).parse().unwrap();
    let expected =
        json!({"lag": 2, "records": ["one", null, "/w=="], "applied": "applied", "refusal": "stale"});
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&seen[field], value, "{seen}"));
    assert_eq!(KAFKA.committed(&format!("{name}/a%2Fb")), [3, 0]);
    seen
}

#[test]
fn python() {
    let seen = goes_through_its_paces("python", "packageName=weir_client", |folder| {
        let mut script = rig(&["python", &format!("{CHECKOUT}/tests/clients/use_from_python.py")]);
        script.env("PYTHONPATH", folder);
        script
    });
    assert_eq!([&seen["download"], &seen["new_state"]], [&json!([255]), &json!("a_state_from_the_future")]);
    assert_eq!([&seen["exported"], &seen["streamed"], &seen["tailed"]], [3, 3, 1]);
    assert_eq!(seen["audit"], true);
}

#[test]
fn go() {
    let properties = "packageName=weir,withGoMod=false";
    let seen = goes_through_its_paces("go", properties, |folder| {
        let package = folder.join("weir");
        std::fs::create_dir(&package).unwrap();
        for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if file.extension().is_some_and(|extension| extension == "go") {
                std::fs::rename(&file, package.join(file.file_name().unwrap())).unwrap();
            }
        }
        std::fs::write(folder.join("go.mod"), "module example.com/generated\n\ngo 1.21\n").unwrap();
        std::fs::copy(format!("{CHECKOUT}/tests/clients/use_from_go.go"), folder.join("main.go")).unwrap();
        output_of(Command::new("go").args(["vet", "-buildvcs=false", "./..."]).current_dir(folder));
        output_of(Command::new("go").args(["build", "-buildvcs=false", "-o", "use"]).current_dir(folder));
        Command::new(folder.join("use"))
    });
    assert_eq!(seen["exported"], 3);
}

#[test]
fn typescript() {
    goes_through_its_paces("typescript-fetch", "supportsES6=true", |folder| {
        let modules = format!("{CHECKOUT}/tests/browser/node_modules");
        std::fs::copy(format!("{CHECKOUT}/tests/clients/use-from-typescript.ts"), folder.join("use.ts"))
            .unwrap();
        let options = [
            "--strict",
            "--target",
            "es2022",
            "--module",
            "node16",
            "--types",
            "node",
            "--typeRoots",
            &format!("{modules}/@types"),
        ];
        output_of(
            Command::new(format!("{modules}/.bin/tsc"))
                .args(options)
                .args(["--outDir", "built", "use.ts"])
                .current_dir(folder),
        );
        let mut node = Command::new("node");
        node.arg(folder.join("built/use.js"));
        node
    });
}

#[test]
fn java() {
    goes_through_its_paces(
        "java",
        "library=native,useSingleRequestParameter=true,invokerPackage=weir,apiPackage=weir.api,modelPackage=weir.model",
        |folder| {
            let class_path =
                format!("{}/*:{}", output_of(&mut rig(&["java-client-jars"])).trim(), folder.display());
            let generated = ["", "api", "model"].into_iter().flat_map(|package| {
                std::fs::read_dir(folder.join("src/main/java/weir").join(package)).unwrap()
            });
            let generated = generated.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
            let javac = || {
                let mut javac = Command::new("javac");
                javac.args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", &class_path, "-d"]).arg(folder);
                javac
            };
            output_of(javac().args(generated));
            output_of(javac().args([
                "-Xlint:all,-path,-classfile",
                "-Werror",
                &format!("{CHECKOUT}/tests/clients/UseFromJava.java"),
            ]));
            let mut java = Command::new("java");
            java.args(["-cp", &class_path, "UseFromJava"]);
            java
        },
    );
}

#[test]
#[ignore = "scripts/test --all runs it, where there is no network"]
fn schemathesis_finds_no_server_error_and_no_answer_outside_the_document() {
    // It makes up the addresses of clusters and webhooks, and Weir would try them.
    let interfaces = std::fs::read_to_string("/proc/net/route").unwrap();
    assert!(interfaces.lines().count() <= 1, "run it in a network namespace that has only loopback");
    let kafka = Kafka::start(Kafka::NEWEST, &["--authorizer"]);
    kafka.filled_topic("orders", 2, 20);
    kafka.commit("billing", &[("orders", 0, 5)]);
    let (connect, registry) = (Connect::start(&kafka, &[]), SchemaRegistry::start(&[]));
    connect.create("orders-to-file", &connect.file_sink("orders", "orders.out"));
    registry.register("orders-value", "AVRO", r#""string""#, &[]);
    // What is in this file can't be pointed at a made-up address through the API.
    let cluster = json!({
        "name": "default", "bootstrap": kafka.bootstrap, "schema_registry": {"url": registry.url},
        "connect": [{"name": "pipelines", "url": connect.url}],
    });
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("weir.yaml");
    std::fs::write(&file, json!({"clusters": [cluster]}).to_string()).unwrap();
    let weir = Weir::start(&["--config", file.to_str().unwrap()]).sampled();
    assert_eq!(weir.post("/sources", json!({"name": "orders", "topic": "orders"})).status, 201);
    let mut run = rig(&[
        "python",
        "-m",
        "schemathesis.cli",
        "--config-file",
        &format!("{CHECKOUT}/tests/clients/schemathesis.toml"),
        "run",
    ]);
    run.args([
        &format!("{CHECKOUT}/openapi.yaml"),
        "--url",
        &weir.admin.url,
        "--header",
        &format!("Authorization: Bearer {TOKEN}"),
    ]);
    println!("{}", output_of(run.current_dir(dir.path())));
    assert!(!weir.log().contains("panicked"));
}
