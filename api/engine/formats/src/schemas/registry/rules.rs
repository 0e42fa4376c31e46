//! Checks Confluent's data contract rules, which its serializers run on each record. Weir cannot run them, so
//! it refuses to produce with a schema whose rules would encrypt or transform the record.

use serde::Deserialize;
use weir_base::wording::quoted;

use super::{RegisteredSchema, SchemaError};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RuleSet {
    domain_rules: Option<Vec<Rule>>,
    encoding_rules: Option<Vec<Rule>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    kind: Option<String>,
    mode: Option<String>,
    r#type: Option<String>,
    disabled: Option<bool>,
}

pub(super) fn check_producible(subject: &str, registered: &RegisteredSchema) -> Result<(), SchemaError> {
    let rules = registered
        .rule_set
        .iter()
        .flat_map(|set| set.domain_rules.iter().chain(&set.encoding_rules).flatten());
    let in_force = rules.filter(|rule| rule.disabled != Some(true) && rule.mode.as_deref() != Some("READ"));
    let effects = in_force.filter_map(|rule| {
        match rule.r#type.as_deref().is_some_and(|name| name.starts_with("ENCRYPT")) {
            true => Some("encrypts"),
            false => (rule.kind.as_deref() == Some("TRANSFORM")).then_some("rewrites"),
        }
    });
    effects.min().map_or(Ok(()), |effect| {
        Err(SchemaError::Unusable(format!(
            "the subject {} has a rule that {effect} what is written. Weir can't run that rule, and would \
             write the data as it is. Produce with a client that has the rule's executor",
            quoted(subject)
        )))
    })
}
