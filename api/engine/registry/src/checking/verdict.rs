//! Decides a verdict from what the registry says and what Weir's own comparison finds, and explains it.

use weir_changes::Findings;
use weir_formats::schemas::{Difference, Differences};
use weir_model::schemas::{CompatibilityLevel, DifferenceKind, SchemaVerdict};

use crate::client::RegistryVerdict;
use crate::levels::Requirements;

const MAX_REASONS: usize = 3;

/// The new schema beside one of the subject's versions.
pub(super) struct Comparison {
    pub version: i32,
    pub id: Option<i32>,
    pub is_same_text: bool,
    /// Apicurio fails on such a pair, and then calls the new schema invalid.
    pub is_beyond_apicurio: bool,
    /// The error says why they can't be compared.
    pub differences: Result<Differences, String>,
}

pub(super) struct Evidence<'a> {
    pub level: CompatibilityLevel,
    pub is_apicurio: bool,
    /// The latest version comes first. It is empty for a new subject.
    pub comparisons: &'a [Comparison],
    /// Whether these are all the versions that the level is held against.
    pub has_every_version: bool,
}

impl Comparison {
    fn all(&self) -> &[Difference] {
        self.differences.as_ref().map_or(&[], |differences| differences.found.as_slice())
    }

    pub fn breaks(&self, level: CompatibilityLevel) -> bool {
        self.all().iter().any(|difference| Requirements::of(level).forbid(difference))
    }

    fn is_fully_judged(&self) -> bool {
        self.differences
            .as_ref()
            .is_ok_and(|it| !it.is_cut && it.found.iter().all(|difference| difference.is_judged))
    }

    /// The first few differences that `level` forbids, as sentences.
    fn reasons(&self, level: CompatibilityLevel) -> String {
        self.in_words(
            self.all().iter().filter(|difference| Requirements::of(level).forbid(difference)).collect(),
        )
    }

    fn in_words(&self, differences: Vec<&Difference>) -> String {
        let messages = Vec::from_iter(differences.iter().map(|difference| difference.message.as_str()));
        let shown = &messages[..messages.len().min(MAX_REASONS)];
        let more = if shown.len() < messages.len() { " There are more differences." } else { "" };
        format!("Compared with version {}: {}{more}", self.version, shown.join(" "))
    }
}

impl Evidence<'_> {
    /// Returns the verdict, its explanation and the registry's messages.
    pub fn decide(
        &self,
        said: RegistryVerdict,
        findings: &mut Findings,
    ) -> (SchemaVerdict, String, Vec<String>) {
        let level = self.level.as_str();
        let is_beyond_registry = self.is_apicurio && self.comparisons.iter().any(|it| it.is_beyond_apicurio);
        let said = match said {
            RegistryVerdict::Invalid(_) if is_beyond_registry => RegistryVerdict::NotGiven,
            // Its check ignores the level none, though registering does not.
            RegistryVerdict::Incompatible(_)
                if self.is_apicurio && self.level == CompatibilityLevel::None =>
            {
                RegistryVerdict::NotGiven
            }
            said => said,
        };
        let reasons = self.reasons(self.level);
        let (verdict, explanation) = match (said, reasons) {
            (RegistryVerdict::Invalid(message), _) => {
                let explanation = format!("The registry says that the schema is invalid: {message}");
                return (SchemaVerdict::Invalid, explanation, vec![message]);
            }
            (RegistryVerdict::Incompatible(messages), reasons) => {
                let reasons = reasons.unwrap_or_else(|| match messages.first() {
                    Some(message) => {
                        format!("Weir's own comparison finds no cause. The registry's reason is: {message}")
                    }
                    None => self.suspected_reasons(),
                });
                let explanation = format!(
                    "The registry says that the schema does not meet the compatibility level {level}. \
                         {reasons}"
                );
                return (SchemaVerdict::Incompatible, explanation, messages);
            }
            _ if self.comparisons.is_empty() => (
                SchemaVerdict::Compatible,
                "The subject has no versions yet, so there is nothing to be incompatible with.".to_owned(),
            ),
            _ if self.level == CompatibilityLevel::None => {
                if let Some(reasons) = self.reasons(CompatibilityLevel::Full) {
                    findings.note(
                        "breaks_consumers",
                        format!(
                            "The registry does not check compatibility here, so this schema could break \
                             consumers. {reasons}"
                        ),
                    );
                }
                (
                    SchemaVerdict::Compatible,
                    "The compatibility level is none, so the registry accepts any valid schema.".to_owned(),
                )
            }
            (RegistryVerdict::Compatible, reasons) => {
                if let Some(reasons) = reasons {
                    findings.note(
                        "breaks_consumers",
                        format!("The registry accepts the schema, but Weir finds a risk. {reasons}"),
                    );
                }
                (
                    SchemaVerdict::Compatible,
                    format!("The registry says that the schema meets the compatibility level {level}."),
                )
            }
            (RegistryVerdict::NotGiven, reasons) => self.own_verdict(reasons),
        };
        (verdict, explanation, Vec::new())
    }

    fn reasons(&self, level: CompatibilityLevel) -> Option<String> {
        self.comparisons.iter().find(|it| it.breaks(level)).map(|it| it.reasons(level))
    }

    /// Apicurio refuses more than what breaks a record, such as a Protobuf field that is renamed, or that is removed
    /// without its number being reserved.
    fn suspected_reasons(&self) -> String {
        let suspects = |comparison: &Comparison| {
            let mut found = Vec::from_iter(comparison.all());
            found.sort_by_key(|difference| difference.kind == DifferenceKind::Added);
            (!found.is_empty()).then(|| comparison.in_words(found))
        };
        match self.comparisons.iter().find_map(suspects) {
            Some(suspects) => format!(
                "The registry gives no reason. Weir finds nothing that is sure to break a record, but a \
                 registry may be stricter. {suspects}"
            ),
            None => "The registry gives no reason, and Weir's own comparison finds none.".to_owned(),
        }
    }

    fn own_verdict(&self, reasons: Option<String>) -> (SchemaVerdict, String) {
        let level = self.level.as_str();
        let (verdict, finding) = match reasons {
            Some(reasons) => (
                SchemaVerdict::Incompatible,
                format!("finds that it does not meet the compatibility level {level}. {reasons}"),
            ),
            None if self.has_every_version && self.comparisons.iter().all(Comparison::is_fully_judged) => {
                (SchemaVerdict::Compatible, format!("finds that it meets the compatibility level {level}."))
            }
            None => (
                SchemaVerdict::Unknown,
                format!(
                    "can't determine whether it meets the compatibility level {level}. The registry decides \
                     when you register it."
                ),
            ),
        };
        (verdict, format!("The registry gives no verdict on this schema. Weir's own comparison {finding}"))
    }
}

#[cfg(test)]
mod tests {
    use weir_formats::schemas::ParsedSchema;
    use weir_model::decoding::SchemaType;

    use super::*;

    fn comparison(kind: SchemaType, before: &str, after: &str) -> Comparison {
        let [old, new] = [before, after].map(|text| ParsedSchema::parse(kind, text, Vec::new()).unwrap());
        let differences = new.differences_from(&old);
        Comparison { version: 1, id: None, is_same_text: false, is_beyond_apicurio: true, differences }
    }

    #[test]
    fn a_refusal_without_a_reason_names_what_differs() {
        let [before, after] =
            ["id", "key"].map(|name| format!("syntax = \"proto3\"; message A {{ int32 {name} = 1; }}"));
        let comparisons = &[comparison(SchemaType::Protobuf, &before, &after)];
        let evidence = Evidence {
            level: CompatibilityLevel::Backward,
            is_apicurio: true,
            comparisons,
            has_every_version: true,
        };
        let (_, explanation, _) =
            evidence.decide(RegistryVerdict::Incompatible(Vec::new()), &mut Findings::default());
        assert!(explanation.contains("`A.key` was named `id`"), "{explanation}");
    }

    #[test]
    fn weir_judges_only_where_the_registry_does_not() {
        let narrowed = [comparison(SchemaType::Avro, r#""long""#, r#""int""#)];
        let decide = |level, is_apicurio, comparisons: &[Comparison], said| {
            let mut findings = Findings::default();
            let evidence = Evidence { level, is_apicurio, comparisons, has_every_version: true };
            let (verdict, explanation, _) = evidence.decide(said, &mut findings);
            (verdict, explanation.contains("Weir's own"), findings.notices.len())
        };
        let invalid = || RegistryVerdict::Invalid("Syntax violation".into());
        let refused = || RegistryVerdict::Incompatible(Vec::new());
        let (backward, forward) = (CompatibilityLevel::Backward, CompatibilityLevel::Forward);
        assert_eq!(decide(backward, false, &narrowed, invalid()), (SchemaVerdict::Invalid, false, 0));
        assert_eq!(decide(backward, true, &narrowed, invalid()), (SchemaVerdict::Incompatible, true, 0));
        assert_eq!(decide(forward, true, &narrowed, invalid()), (SchemaVerdict::Compatible, true, 0));
        assert_eq!(decide(backward, true, &narrowed, refused()), (SchemaVerdict::Incompatible, false, 0));
        assert_eq!(
            decide(CompatibilityLevel::None, true, &narrowed, refused()),
            (SchemaVerdict::Compatible, false, 1)
        );
        assert_eq!(
            decide(backward, false, &narrowed, RegistryVerdict::Compatible),
            (SchemaVerdict::Compatible, false, 1)
        );

        let unjudged = [comparison(SchemaType::JsonSchema, r#"{"pattern": "a"}"#, r#"{"pattern": "b"}"#)];
        assert_eq!(
            decide(backward, false, &unjudged, RegistryVerdict::NotGiven),
            (SchemaVerdict::Unknown, true, 0)
        );
    }
}
