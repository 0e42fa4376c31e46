//! A real Kafka cluster, with clients that owe nothing to Weir.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Rig, output_of, rig};

pub struct Kafka {
    pub bootstrap: String,
    /// librdkafka, through confluent-kafka. Its operations are in `scripts/weir_rig/witness`.
    pub witness: Rig,
    pub cluster: Rig,
    version: &'static str,
}

impl Kafka {
    pub const NEWEST: &str = "4.4.0";

    /// `options` are those of `scripts/rig kafka`.
    pub fn start(version: &'static str, options: &[&str]) -> Self {
        let cluster = Rig::start(&[&["kafka", "--version", version], options].concat());
        let bootstrap = cluster.ready["bootstrap"].as_str().unwrap().to_owned();
        let witness = Rig::start(&["witness", "--version", version, "--bootstrap", &bootstrap]);
        Self { bootstrap, witness, cluster, version }
    }

    /// The addresses behind the fault proxy of `--proxy`.
    pub fn proxied(&self) -> &str {
        self.cluster.ready["proxied_bootstrap"].as_str().unwrap()
    }

    /// How many such requests have reached a broker through the proxy.
    pub fn arrived(&self, api_key: i16) -> i64 {
        self.cluster.ask("request_count", json!({"api_key": api_key})).as_i64().unwrap()
    }

    /// From now on the proxy damages the replies to these requests, and to no others.
    pub fn damage(&self, api_keys: &[i16], how: &str) {
        self.cluster.ask("damage", json!({"api_keys": api_keys, "how": how}));
    }

    /// One of Kafka's own command-line tools, pointed at this cluster.
    pub fn tool_command(&self, name: &str, arguments: &[&str]) -> Command {
        rig(&[&["tool", "--version", self.version, name, "--bootstrap-server", &self.bootstrap], arguments]
            .concat())
    }

    pub fn tool(&self, name: &str, arguments: &[&str]) -> String {
        output_of(&mut self.tool_command(name, arguments))
    }

    pub fn kcat(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("kcat");
        command.args(["-q", "-b", &self.bootstrap]).args(arguments);
        command
    }

    /// `fault` is `kill`, `freeze`, `thaw` or `start`.
    pub fn on_node(&self, fault: &str, node: i64) {
        self.cluster.ask(fault, json!({"node": node}));
    }

    pub fn create_topic(&self, name: &str, partitions: u32, config: Value) {
        self.witness.ask(
            "create_topics",
            json!({"topics": [{"name": name, "partitions": partitions, "config": config}]}),
        );
    }

    /// A new topic with `count` records in each partition.
    pub fn filled_topic(&self, name: &str, partitions: u32, count: u32) {
        self.create_topic(name, partitions, json!({}));
        self.fill(name, count);
    }

    pub fn fill(&self, topic: &str, count: u32) {
        self.witness.ask("fill", json!({"topics": [topic], "count": count}));
    }

    pub fn produce(&self, topic: &str, records: Value) {
        self.witness.ask("produce", json!({"topic": topic, "records": records}));
    }

    /// `offsets` are topic, partition and offset.
    pub fn commit(&self, group: &str, offsets: &[(&str, i32, i64)]) {
        let offsets = offsets.iter().map(
            |(topic, partition, offset)| json!({"topic": topic, "partition": partition, "offset": offset}),
        );
        self.witness.ask("commit", json!({"group": group, "offsets": Value::from_iter(offsets)}));
    }

    /// A group's offsets, in order of topic and partition.
    pub fn committed(&self, group: &str) -> Vec<i64> {
        numbers(&self.witness.ask("committed", json!({"group": group})), "offset")
    }

    /// Each partition's `start`, `end` or `last_stable`.
    pub fn watermarks(&self, topic: &str, which: &str) -> Vec<i64> {
        numbers(&self.witness.ask("watermarks", json!({"topic": topic})), which)
    }

    /// Adds a member that holds partitions and commits nothing. `name` is its client id.
    pub fn join(&self, name: &str, group: &str, topic: &str) {
        self.witness.ask("join", json!({"name": name, "group": group, "topics": [topic]}));
    }

    pub fn leave(&self, name: &str) {
        self.witness.ask("leave", json!({"name": name}));
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.witness.ask("list_groups", json!({})).as_array().unwrap().contains(&name.into())
    }

    pub fn has_topic(&self, name: &str) -> bool {
        self.witness.ask("list_topics", json!({})).as_array().unwrap().contains(&name.into())
    }

    pub fn truncate(&self, topic: &str, partition: i32, offset: i64) {
        self.witness.ask("delete_records", json!({"topic": topic, "partition": partition, "offset": offset}));
    }
}

fn numbers(rows: &Value, field: &str) -> Vec<i64> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_i64().unwrap()).collect()
}
