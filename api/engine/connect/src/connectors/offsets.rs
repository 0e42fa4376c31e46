//! A connector's offsets, as text without secrets. A source may use a URL with a password as a partition's name.

use serde_json::{Value, json};
use weir_base::paging::{self, Listed, SortValue};
use weir_base::{Result, Scope};
use weir_model::changes::groups::TopicOffset;
use weir_model::connect::ConnectorOffset;
use weir_model::{ListQuery, Page};
use weir_protocol::TopicPartition;

use crate::secrets::Secrets;
use crate::service::ConnectorService;
use crate::worker::Fields;

impl ConnectorService {
    pub async fn list_connector_offsets(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        name: &str,
        query: &ListQuery,
    ) -> Result<Page<ConnectorOffset>> {
        let name = name.to_owned();
        let reading = self.read(scope, cluster, connect, |_, connect, scope| async move {
            let connector = connect.read_connector(&scope, &name).await?;
            let secrets = connector.secrets();
            let offsets = connect.read_offsets(&connector).await?.into_iter().map(|entry| {
                let partition = shown_text(&entry.partition, &secrets);
                let offset = shown_text(&entry.offset, &secrets);
                let kafka = sink_partition(&partition).zip(sink_offset(&offset)).map(|(key, offset)| {
                    TopicOffset { topic: key.topic.to_string(), partition: key.partition, offset }
                });
                ConnectorOffset { partition, offset, kafka }
            });
            Ok(Vec::from_iter(offsets))
        });
        paging::page(reading.await?, query, Clone::clone)
    }
}

pub fn shown_text(fields: &Fields, secrets: &Secrets) -> String {
    let mut fields = fields.clone();
    for (name, value) in fields.iter_mut().flatten() {
        // A password such as `orders` must not be looked for in the name of a sink's topic.
        if name != "kafka_topic" {
            scrub(value, secrets);
        }
    }
    serde_json::to_string(&fields).unwrap_or_default()
}

fn scrub(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.scrub(text),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| scrub(field, secrets)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

pub fn sink_partition(text: &str) -> Option<TopicPartition> {
    let fields: Value = serde_json::from_str(text).ok()?;
    let partition = i32::try_from(fields["kafka_partition"].as_u64()?).ok()?;
    Some(TopicPartition { topic: fields["kafka_topic"].as_str()?.into(), partition })
}

pub fn sink_offset(text: &str) -> Option<i64> {
    serde_json::from_str::<Value>(text).ok()?["kafka_offset"].as_i64().filter(|offset| *offset >= 0)
}

pub fn sink_partition_text(key: &TopicPartition) -> String {
    json!({"kafka_partition": key.partition, "kafka_topic": *key.topic}).to_string()
}

pub fn sink_offset_text(offset: i64) -> String {
    json!({"kafka_offset": offset}).to_string()
}

impl Listed<ConnectorService> for ConnectorOffset {
    const FIELDS: &[&str] = &[];

    fn identity(&self) -> (&str, &str, i32) {
        match &self.kafka {
            Some(kafka) => (&kafka.topic, "", kafka.partition),
            None => (&self.partition, "", 0),
        }
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        None
    }
}
