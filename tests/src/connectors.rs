//! Configurations of the connectors that the rig's worker has. A `file` is a name in its scratch folder.

use serde_json::{Value, json};

use crate::{Connect, Kafka};

const JSON_CONVERTER: &str = "org.apache.kafka.connect.json.JsonConverter";
const BYTES_CONVERTER: &str = "org.apache.kafka.connect.converters.ByteArrayConverter";

impl Connect {
    /// Writes each line of the file as a record.
    pub fn file_source(&self, file: &str, topic: &str) -> Value {
        json!({
            "connector.class": "org.apache.kafka.connect.file.FileStreamSourceConnector",
            "file": self.file(file),
            "topic": topic,
        })
    }

    /// Writes each record's value as a line of the file.
    pub fn file_sink(&self, topic: &str, file: &str) -> Value {
        json!({
            "connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector",
            "file": self.file(file),
            "topics": topic,
        })
    }

    /// Its task fails at the first value that is not JSON.
    pub fn json_sink(&self, topic: &str, file: &str) -> Value {
        let mut config = self.file_sink(topic, file);
        config["value.converter"] = JSON_CONVERTER.into();
        config["value.converter.schemas.enable"] = "false".into();
        config
    }

    /// Sends each value that is not JSON to the topic `dead_letters`, and goes on.
    pub fn dead_letter_sink(&self, topic: &str, file: &str, dead_letters: &str) -> Value {
        let mut config = self.json_sink(topic, file);
        config["errors.tolerance"] = "all".into();
        config["errors.deadletterqueue.topic.name"] = dead_letters.into();
        config["errors.deadletterqueue.topic.replication.factor"] = "1".into();
        config["errors.deadletterqueue.context.headers.enable"] = "true".into();
        config
    }

    /// MirrorMaker 2 copies the topic from `source`, which may be the worker's own Kafka, to `ALIAS.TOPIC`.
    pub fn mirror_source(&self, source: &Kafka, alias: &str, topic: &str) -> Value {
        json!({
            "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
            "source.cluster.alias": alias,
            "source.cluster.bootstrap.servers": source.bootstrap,
            "target.cluster.alias": "target",
            "target.cluster.bootstrap.servers": self.bootstrap,
            "topics": topic,
            "key.converter": BYTES_CONVERTER,
            "value.converter": BYTES_CONVERTER,
            "replication.factor": "1",
            "offset-syncs.topic.replication.factor": "1",
            "refresh.topics.interval.seconds": "2",
            "sync.topic.acls.enabled": "false",
        })
    }

    /// For a worker with `--debezium`. `database` is how `scripts/rig postgres --logical` describes one.
    /// The topics are `PREFIX.SCHEMA.TABLE`. That server takes any password.
    pub fn debezium_source(&self, database: &Value, prefix: &str, password: &str) -> Value {
        json!({
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname": database["host"],
            "database.port": database["port"],
            "database.user": database["user"],
            "database.password": password,
            "database.dbname": database["database"],
            "plugin.name": "pgoutput",
            "topic.prefix": prefix,
            "key.converter": JSON_CONVERTER,
            "value.converter": JSON_CONVERTER,
        })
    }
}
