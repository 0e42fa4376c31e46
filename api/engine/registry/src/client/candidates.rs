//! A schema that may become a subject's next version: looking it up, asking for a verdict, and registering it.

use std::collections::HashSet;

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use weir_base::wording::{grouped, quoted};
use weir_base::{Error, Result};
use weir_changes::Sent;
use weir_formats::schemas::SchemaError;
use weir_model::decoding::SchemaType;
use weir_model::schemas::{SchemaReference, SchemaRegistration};

use super::{Reply, SubjectClient, Version, out_of_reach, shortened};

/// A registry keeps each schema as one Kafka record, which by default can't be larger.
const MAX_SCHEMA_BYTES: usize = 1 << 20;
const MAX_REFERENCES: usize = 100;
const MAX_NAME_BYTES: usize = 1000;
const MAX_MESSAGES: usize = 20;

/// It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub kind: SchemaType,
    pub text: String,
    pub references: Vec<SchemaReference>,
}

/// What the registry says of a candidate. The texts are its own.
#[derive(Debug, PartialEq)]
pub(crate) enum RegistryVerdict {
    Compatible,
    Incompatible(Vec<String>),
    Invalid(String),
    /// It answers, but does not judge.
    NotGiven,
}

#[derive(Deserialize)]
struct CompatibilityAnswer {
    is_compatible: bool,
    messages: Option<Vec<String>>,
}

impl Candidate {
    /// The text is read as a file is saved, which may be with a byte order mark and CRLF.
    pub fn of(request: SchemaRegistration) -> Result<Self> {
        let text = weir_model::text::of_file(request.schema.as_bytes())
            .map_err(|cause| Error::invalid(format!("schema: {cause}.")))?
            .replace("\r\n", "\n");
        if text.trim().is_empty() {
            return Err(Error::invalid(
                "schema: it is empty. Give the text of the .avsc, the .proto or the JSON Schema.",
            ));
        }
        if text.len() > MAX_SCHEMA_BYTES {
            return Err(Error::invalid(
                "schema: it is larger than 1 MiB. Move some of its types into references.",
            ));
        }
        let references = request.references.unwrap_or_default();
        check_references(&references)?;
        Ok(Self { kind: request.kind, text, references })
    }

    fn body(&self) -> Option<Value> {
        let kind = match self.kind {
            SchemaType::Avro => "AVRO",
            SchemaType::Protobuf => "PROTOBUF",
            SchemaType::JsonSchema => "JSON",
        };
        Some(json!({"schemaType": kind, "schema": self.text, "references": self.references}))
    }
}

fn check_references(references: &[SchemaReference]) -> Result<()> {
    if references.len() > MAX_REFERENCES {
        return Err(Error::invalid(format!("references: give at most {MAX_REFERENCES}.")));
    }
    let mut names = HashSet::new();
    for (index, SchemaReference { name, subject, version }) in references.iter().enumerate() {
        let flaw = if [name, subject].iter().any(|text| !(1..=MAX_NAME_BYTES).contains(&text.len())) {
            format!("its name and its subject must each have 1 to {} bytes", grouped(MAX_NAME_BYTES as i64))
        } else if *version < 1 {
            "its version must be 1 or more".to_owned()
        } else if !names.insert(name) {
            format!("the name {} is given twice", quoted(name))
        } else {
            continue;
        };
        return Err(Error::invalid(format!("references[{index}]: {flaw}.")));
    }
    Ok(())
}

impl SubjectClient {
    /// The version that already has this schema, unless that is deleted.
    pub async fn look_up(&self, candidate: &Candidate) -> Result<Option<Version>, SchemaError> {
        let reply = self.ask(&format!("subjects/{}", self.segment), candidate).await?;
        match reply.status() {
            200 => Version::of(reply.json()?).map(Some),
            404 | 422 => Ok(None),
            _ => Err(reply.failure()),
        }
    }

    /// Whatever the level is, Apicurio compares with the versions that the path names. So the path must fit the level.
    pub async fn verdict_on(
        &self,
        candidate: &Candidate,
        is_transitive: bool,
    ) -> Result<RegistryVerdict, SchemaError> {
        let latest = if is_transitive { "" } else { "/latest" };
        let path = format!("compatibility/subjects/{}/versions{latest}?verbose=true", self.segment);
        let reply = self.ask(&path, candidate).await?;
        Ok(match reply.status() {
            200 => {
                let CompatibilityAnswer { is_compatible, messages } = reply.json()?;
                // After its reasons, Confluent's registry repeats the old schema and its own settings.
                let is_reason = |message: &&String| {
                    !["{oldSchema:", "{compatibility:", "{validateFields:"]
                        .iter()
                        .any(|start| message.starts_with(start))
                };
                let messages = messages.iter().flatten().filter(is_reason).take(MAX_MESSAGES);
                let messages = Vec::from_iter(messages.map(|message| shortened(message)));
                // Asked for its reasons, Confluent's registry calls an invalid schema incompatible.
                match messages.first().filter(|message| message.starts_with("Invalid ")).cloned() {
                    _ if is_compatible => RegistryVerdict::Compatible,
                    Some(message) => RegistryVerdict::Invalid(message),
                    None => RegistryVerdict::Incompatible(messages),
                }
            }
            422 => RegistryVerdict::Invalid(reply.message().unwrap_or_else(|| "HTTP 422".to_owned())),
            403 | 404 | 405 | 501 => RegistryVerdict::NotGiven,
            _ => return Err(reply.failure()),
        })
    }

    pub async fn register(&self, candidate: &Candidate) -> Sent {
        let path = format!("subjects/{}/versions", self.segment);
        let sent = self.client.write(Method::POST, &path, candidate.body()).await;
        self.client.registry.forget_schemas();
        sent
    }

    /// A POST that changes nothing.
    async fn ask(&self, path: &str, candidate: &Candidate) -> Result<Reply, SchemaError> {
        self.client.send(Method::POST, path, candidate.body()).await.map_err(out_of_reach)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidate(schema: &str, references: Vec<SchemaReference>) -> Result<Candidate> {
        Candidate::of(SchemaRegistration {
            kind: SchemaType::Avro,
            schema: schema.into(),
            references: Some(references),
        })
    }

    #[test]
    fn a_file_is_read_as_it_was_saved_and_bad_input_is_named() {
        assert_eq!(candidate("\u{feff}{\r\n}\r\n", Vec::new()).unwrap().text, "{\n}\n");
        let refusal = |schema: &str, references| candidate(schema, references).unwrap_err().detail;
        assert!(refusal(" \n", Vec::new()).contains("empty"));
        assert!(refusal(&"x".repeat(MAX_SCHEMA_BYTES + 1), Vec::new()).contains("1 MiB"));
        let reference = |version| SchemaReference { name: "a".into(), subject: "a".into(), version };
        assert!(refusal("{}", vec![reference(1), reference(2)]).starts_with("references[1]: the name"));
        assert!(refusal("{}", vec![reference(-1)]).contains("1 or more"));
    }
}
