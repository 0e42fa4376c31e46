//! Writes a cluster's state as the file of a desired state.

use weir_model::acls::WILDCARD;
use weir_model::principals::Quota;
use weir_model::state::State;

use super::file::Scope;

/// Every text is written as JSON writes it, which YAML reads back as that very text.
pub fn write(scope: &Scope, state: &State) -> String {
    let text = |text: &str| {
        let is_word = text.starts_with(|first: char| first.is_ascii_lowercase())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let is_special =
            ["null", "true", "false", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"]
                .contains(&text.to_lowercase().as_str());
        let is_number = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
        if is_word && !is_special || is_number {
            text.to_owned()
        } else {
            serde_json::Value::from(text).to_string()
        }
    };
    let mut lines = Vec::from_iter((*scope != Scope::default()).then(|| "scope:".to_owned()));
    for (key, patterns) in [("topics", &scope.topics), ("principals", &scope.principals)]
        .into_iter()
        .filter(|(_, patterns)| !patterns.is_empty())
    {
        lines.push(format!(
            "  {key}: [{}]",
            Vec::from_iter(patterns.iter().map(|pattern| text(pattern))).join(", ")
        ));
    }
    lines.extend(scope.asks_for_topics().then(|| "topics:".into()));
    for topic in &state.topics {
        lines.push(format!(
            "  - name: {}\n    partitions: {}\n    replicas: {}",
            text(&topic.name),
            topic.partitions,
            topic.replicas
        ));
        lines.push(if topic.settings.is_empty() { "    settings: {}" } else { "    settings:" }.into());
        lines.extend(
            topic.settings.iter().map(|(name, value)| format!("      {}: {}", text(name), text(value))),
        );
    }
    lines.extend(state.acls.as_ref().map(|_| "acls:".into()));
    for acl in state.acls.iter().flatten() {
        let fields = [
            ("principal", &*acl.principal, None),
            ("permission", acl.permission.as_str(), Some("allow")),
            ("operation", acl.operation.as_str(), None),
            ("resource_type", acl.resource_type.as_str(), None),
            ("resource_name", &acl.resource_name, None),
            ("pattern", acl.pattern.as_str(), Some("literal")),
            ("host", &acl.host, Some(WILDCARD)),
        ];
        let given = fields.into_iter().filter(|(_, value, usual)| Some(*value) != *usual);
        lines.push(format!(
            "  - {}",
            Vec::from_iter(given.map(|(key, value, _)| format!("{key}: {}", text(value)))).join("\n    ")
        ));
    }
    lines.extend(state.quotas.iter().filter(|quotas| !quotas.is_empty()).map(|_| "quotas:".into()));
    for Quota { entity, limits } in state.quotas.iter().flatten() {
        let names = [("user", &entity.user), ("client_id", &entity.client_id), ("ip", &entity.ip)];
        let names =
            names.into_iter().filter_map(|(key, name)| Some(format!("{key}: {}", text(name.as_ref()?))));
        lines.push(format!("  - {}\n    limits:", Vec::from_iter(names).join("\n    ")));
        lines.extend(limits.iter().map(|(key, value)| format!("      {key}: {value}")));
    }
    lines.join("\n")
}
