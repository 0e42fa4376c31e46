//! Confluent's rules, which its serializers carry out on each record. Weir can't, so it writes nothing that they
//! would have changed.

use serde::Deserialize;

use super::{Miss, Registered};
use crate::wording::quoted;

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

pub(super) fn allow_writing(subject: &str, registered: &Registered) -> Result<(), Miss> {
    let rules = registered
        .rule_set
        .iter()
        .flat_map(|set| set.domain_rules.iter().chain(&set.encoding_rules).flatten());
    let in_force = rules.filter(|rule| rule.disabled != Some(true) && rule.mode.as_deref() != Some("READ"));
    let deeds = in_force.filter_map(|rule| {
        match rule.r#type.as_deref().is_some_and(|name| name.starts_with("ENCRYPT")) {
            true => Some("encrypts"),
            false => (rule.kind.as_deref() == Some("TRANSFORM")).then_some("rewrites"),
        }
    });
    deeds.min().map_or(Ok(()), |deed| {
        Err(Miss::Unusable(format!(
            "the subject {} has a rule that {deed} what is written. Weir can't carry it out, and would write the data \
             as it is. Produce with a client that has the rule's executor",
            quoted(subject)
        )))
    })
}
