//! Finds the schema that a topic's records are written with, and makes JSON that fits it.

use std::ops::ControlFlow;

use tokio::task::block_in_place;
use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_changes::{Context, read_topic};
use weir_cluster::reading::{VisitedRecord, visit_latest};
use weir_formats::decoding::{RecordDecoder, record_settings, schema_registry, uploaded_codec};
use weir_formats::schemas::{SchemaError, Template, is_visible};
use weir_model::access::matches;
use weir_model::decoding::{Presentation, SchemaType};
use weir_model::producing::{RecordTemplate, TemplateQuery};
use weir_model::records::RecordPart;

use super::RecordService;

const MAX_SAMPLED_BYTES: usize = 2 << 20;

impl RecordService {
    pub async fn find_template(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: String,
        query: TemplateQuery,
    ) -> Result<RecordTemplate> {
        let context = Context::new(&self.clusters.find(scope, cluster)?, scope);
        let _permit = self.record_reads.acquire().await?;
        self.instance.tasks.read(async move { template(&context, &topic, query).await }).await
    }
}

async fn template(context: &Context, topic: &str, mut query: TemplateQuery) -> Result<RecordTemplate> {
    // The settings and the subjects of a topic that the caller can't see are not theirs to know.
    read_topic(context, topic).await?;
    let part = query.part.unwrap_or(RecordPart::Value);
    let is_own = query.subject.is_none() && query.schema.is_none();
    if is_own {
        let settings = record_settings(&context.cluster);
        let rule = settings.formats.iter().find(|rule| matches(&rule.topics, topic));
        query.schema = rule.and_then(|rule| {
            if part == RecordPart::Key { &rule.key_schema } else { &rule.value_schema }.clone()
        });
    }
    let invalid = |cause: String| Error::invalid(format!("Weir can't make a template: {cause}."));
    if let Some(name) = &query.schema {
        let codec = uploaded_codec(&context.cluster, name).map_err(invalid)?;
        let template = block_in_place(|| codec.template(query.message.as_deref())).map_err(invalid)?;
        return Ok(RecordTemplate { schema: query.schema, ..presented(codec.kind(), template) });
    }
    let Some(registry) = schema_registry(&context.cluster) else {
        return if is_own {
            Ok(RecordTemplate::default())
        } else {
            Err(invalid("this cluster has no schema registry".into()))
        };
    };
    let mut subject = query.subject.unwrap_or(format!("{topic}-{}", part.as_str()));
    let mut message = query.message;
    if is_own {
        let (subjects, latest_message) = of_latest_record(context, topic, part, &subject).await?;
        let visible = subjects.iter().find(|known| is_visible(&context.scope, known));
        subject = visible.filter(|_| !subjects.contains(&subject)).cloned().unwrap_or(subject);
        message = message.or(latest_message);
    }
    let latest = match registry.version(&subject, None).await {
        _ if !is_visible(&context.scope, &subject) => {
            Err(SchemaError::NotFound(format!("subject {}", quoted(&subject))))
        }
        Err(SchemaError::NotFound(_)) if is_own => return Ok(RecordTemplate::default()),
        latest => latest,
    }?;
    let references = latest.references.as_deref().unwrap_or_default();
    let schema =
        registry.parse(&subject, latest.kind(), &latest.schema, references).await?.map_err(invalid)?;
    let template = block_in_place(|| match schema.template(message.as_deref()) {
        // The latest version may no longer have the message of the latest record.
        Err(_) if is_own => schema.template(None),
        template => template,
    });
    Ok(RecordTemplate { subject: Some(subject), ..presented(latest.kind(), template.map_err(invalid)?) })
}

/// The subjects of the schema of one of the topic's latest records, and for Protobuf its message.
async fn of_latest_record(
    context: &Context,
    topic: &str,
    part: RecordPart,
    subject: &str,
) -> Result<(Vec<String>, Option<String>)> {
    let metadata = read_topic(context, topic).await?;
    // Only a schema's name leaves this function, so masks play no part.
    let decoder =
        block_in_place(|| RecordDecoder::with_masks(&context.cluster, topic, &Presentation::default(), &[]))?;
    let mut latest = None;
    let mut inspect = |found: &VisitedRecord| {
        if let Some(id) = decoder.schema_id(part, found.record) {
            latest = Some((id, decoder.message_name(part, found.record)));
        }
        ControlFlow::Continue(())
    };
    visit_latest(&context.cluster, &metadata, MAX_SAMPLED_BYTES, &mut inspect, &context.budget).await;
    match latest.zip(schema_registry(&context.cluster)) {
        Some(((id, message), registry)) => Ok((registry.subjects_with(id, subject).await?, message)),
        None => Ok(Default::default()),
    }
}

fn presented(kind: SchemaType, Template { json, message, messages }: Template) -> RecordTemplate {
    RecordTemplate {
        kind: Some(kind.into()),
        json: Some(json),
        message,
        messages,
        ..RecordTemplate::default()
    }
}
