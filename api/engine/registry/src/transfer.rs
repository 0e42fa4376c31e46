//! Gives a schema of one registry its place in another, for records that are copied between their clusters.

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, quoted, sentence, shown};
use weir_changes::{Context, Findings, Sent};
use weir_formats::schemas::{
    RegisteredSchema, Registry, SchemaError, SchemaId, in_context_of, segment_of, split_context, topic_of,
    type_in_words,
};
use weir_model::access::Permission;
use weir_model::schemas::SchemaReference;

use crate::changes::check_mode;
use crate::client::{Candidate, RegistryClient, RegistryVerdict, SubjectClient, Version};
use crate::rights::names_of;

const MAX_SCHEMAS: usize = 200;

/// The schemas that a job needs in its target's registry. Each comes after those that it refers to. It is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SchemaTransfer(Vec<Transferred>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Transferred {
    subject: String,
    /// Its references have the versions of the first registry.
    candidate: Candidate,
    /// For each reference, the index of that schema here.
    referenced: Vec<usize>,
    /// Why it can't be registered without its rules, if it has such.
    rules: Option<String>,
    is_missing: bool,
}

impl SchemaTransfer {
    /// Adds the schema that records have under `own_subject`, and returns its index. One whose subject is named after a
    /// topic gets `new_subject`, and any other keeps its name.
    pub async fn add(
        &mut self,
        from: &Registry,
        id: SchemaId,
        own_subject: &str,
        new_subject: &str,
    ) -> Result<usize, SchemaError> {
        let schema = from.schema(id, own_subject).await?;
        let subjects = from.subjects_with(id, own_subject).await?;
        let kept = subjects.first().filter(|_| subjects.iter().all(|subject| topic_of(subject).is_none()));
        let parent = subjects.first().map_or(own_subject, String::as_str);
        self.add_with_references(from, schema, parent, kept.map_or(new_subject, String::as_str), 0).await
    }

    async fn add_with_references(
        &mut self,
        from: &Registry,
        schema: RegisteredSchema,
        own_subject: &str,
        subject: &str,
        depth: usize,
    ) -> Result<usize, SchemaError> {
        let rules = schema
            .check_producible(subject)
            .err()
            .map(|_| "it has rules that encrypt or rewrite records".to_owned());
        let subject = split_context(subject).map_or(subject, |(_, name)| name).to_owned();
        let candidate = Candidate {
            kind: schema.kind(),
            text: schema.schema,
            references: schema.references.unwrap_or_default(),
        };
        if let Some(index) =
            self.0.iter().position(|known| known.subject == subject && known.candidate == candidate)
        {
            return Ok(index);
        } else if self.0.len() + depth >= MAX_SCHEMAS {
            return Err(SchemaError::Unusable(format!("the records need more than {MAX_SCHEMAS} schemas")));
        }
        let mut referenced = Vec::new();
        for SchemaReference { subject, version, .. } in &candidate.references {
            let subject = in_context_of(own_subject, subject);
            let path = format!("subjects/{}/versions/{version}?deleted=true", segment_of(&subject)?);
            let inner =
                from.get(&path, || format!("version {version} of the subject {}", quoted(&subject))).await?;
            referenced
                .push(Box::pin(self.add_with_references(from, inner, &subject, &subject, depth + 1)).await?);
        }
        self.0.push(Transferred { subject, candidate, referenced, rules, is_missing: false });
        Ok(self.0.len() - 1)
    }

    /// Finds out which of them the context's registry lacks, and whether it would take them.
    pub async fn check(&mut self, context: &Context, findings: &mut Findings) -> Result<()> {
        let mut found = Vec::new();
        for schema in &mut self.0 {
            let subject = RegistryClient::of(&context.cluster)?.subject(&schema.subject)?;
            let candidate = schema.candidate.clone();
            let candidate = with_versions(candidate, &schema.referenced, &found);
            let version = match &candidate {
                Some(candidate) => subject.look_up(candidate).await?,
                None => None,
            };
            schema.is_missing = version.is_none();
            if schema.is_missing {
                context.scope.require_on(Permission::SchemaWrite, &names_of(&schema.subject))?;
                check_mode(&subject.client, subject.mode().await, true, findings);
                let refusal = match (&schema.rules, &candidate) {
                    (None, Some(candidate)) => refusal_of(&subject, candidate).await?,
                    (None, None) => {
                        if !subject.live_versions().await?.is_empty() {
                            findings.note("compatibility_unknown", unjudged(&schema.subject));
                        }
                        None
                    }
                    (rules, _) => rules.clone(),
                };
                if let Some(cause) = refusal {
                    let subject = shown(&schema.subject);
                    findings.block(
                        "incompatible",
                        format!(
                            "A schema that the records use can't be registered under {subject}: {cause}."
                        ),
                    );
                }
            }
            found.push(version);
        }
        Ok(())
    }

    /// The subjects that get a new version, by the schemas' indexes.
    pub fn missing(&self) -> impl Iterator<Item = (usize, &str)> {
        self.0
            .iter()
            .enumerate()
            .filter(|(_, schema)| schema.is_missing)
            .map(|(index, schema)| (index, schema.subject.as_str()))
    }

    pub fn names(&self) -> ResourceNames {
        let mut names = ResourceNames::default();
        self.missing().for_each(|(_, subject)| names.absorb(names_of(subject)));
        names
    }

    /// One for each of [`Self::missing`].
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.missing().map(|(index, subject)| {
            let Candidate { kind, text, .. } = &self.0[index].candidate;
            let after = format!("a new version, {} of {}", counted(text.len(), "byte"), type_in_words(*kind));
            Step::new(format!("subject {}", shown(subject)), None, Some(after))
        })
    }

    /// Registers what is still missing, and adds each schema's id to `ids` in turn. A registry takes the same schema
    /// only once, so this can be repeated. The inner error is a sentence on a refusal, and the outer one an outage.
    pub async fn carry_out(&self, context: &Context, ids: &mut Vec<i32>) -> Result<Result<(), String>> {
        ids.clear();
        let mut found = Vec::new();
        for schema in &self.0 {
            let subject = RegistryClient::of(&context.cluster)?.subject(&schema.subject)?;
            let candidate = with_versions(schema.candidate.clone(), &schema.referenced, &found)
                .unwrap_or(schema.candidate.clone());
            let mut version = subject.look_up(&candidate).await?;
            if version.is_none() && schema.is_missing {
                if let Sent::Refused(cause) = subject.register(&candidate).await {
                    return Ok(Err(sentence(format!(
                        "a schema could not be registered under {}: {cause}",
                        shown(&schema.subject)
                    ))));
                }
                version = subject.look_up(&candidate).await?;
            }
            match version.as_ref().and_then(|version| version.id) {
                Some(id) => ids.push(id),
                None if schema.is_missing => {
                    return Err(SchemaError::Unavailable("does not show the new schema yet".into()).into());
                }
                None => {
                    return Ok(Err(format!(
                        "The subject {} no longer has a schema that the records use.",
                        shown(&schema.subject)
                    )));
                }
            }
            found.push(version);
        }
        Ok(Ok(()))
    }
}

/// The candidate with the versions that its references have in the second registry, if that has them all.
fn with_versions(
    mut candidate: Candidate,
    referenced: &[usize],
    found: &[Option<Version>],
) -> Option<Candidate> {
    for (reference, index) in candidate.references.iter_mut().zip(referenced) {
        reference.version = found.get(*index)?.as_ref()?.number;
        reference.subject =
            split_context(&reference.subject).map_or(&*reference.subject, |(_, name)| name).to_owned();
    }
    Some(candidate)
}

fn unjudged(subject: &str) -> String {
    format!(
        "The registry can check the new version of {} only once the schemas that it refers to are \
         registered. If it refuses, the job ends before it writes a record.",
        shown(subject)
    )
}

async fn refusal_of(subject: &SubjectClient, candidate: &Candidate) -> Result<Option<String>> {
    if subject.live_versions().await?.is_empty() {
        return Ok(None);
    }
    let is_transitive = subject.levels().await?.in_force().as_str().to_lowercase().ends_with("transitive");
    Ok(match subject.verdict_on(candidate, is_transitive).await? {
        RegistryVerdict::Compatible | RegistryVerdict::NotGiven => None,
        RegistryVerdict::Invalid(message) => Some(format!("the registry finds it invalid ({message})")),
        RegistryVerdict::Incompatible(_) => {
            Some("it is incompatible with that subject's existing versions".into())
        }
    })
}
