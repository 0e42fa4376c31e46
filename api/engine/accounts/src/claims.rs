//! What an identity provider says about a person.

use std::collections::BTreeSet;

use openidconnect::AdditionalClaims;
use openidconnect::url::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use weir_base::web::HttpClient;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Claims(pub Map<String, Value>);

impl AdditionalClaims for Claims {}

impl Claims {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn name(&self) -> Option<&str> {
        self.text("preferred_username").or(self.text("email"))
    }

    pub fn groups(&self, claim: &str) -> Option<BTreeSet<String>> {
        // Without groups, teams can name addresses. Anyone can type one that is not theirs.
        let is_unverified = |verified: &Value| *verified == json!(false) || *verified == json!("false");
        if claim == "email" && self.0.get("email_verified").is_some_and(is_unverified) {
            return None;
        }
        let nested = || {
            claim.split_once('.').and_then(|(first, rest)| {
                rest.split('.').try_fold(self.0.get(first)?, |value, name| value.get(name))
            })
        };
        Some(names_in(self.0.get(claim).or_else(nested)?))
    }

    /// Above 200 groups, Microsoft Entra gives only a pointer to them.
    pub fn has_groups_elsewhere(&self, claim: &str) -> bool {
        self.0.get("_claim_names").is_some_and(|names| names.get(claim).is_some())
            || (claim == "groups" && self.0.contains_key("hasgroups"))
    }
}

/// Entra's userinfo endpoint is on the Microsoft Graph of the same cloud, so the access token goes to no new server. The
/// error is a sentence fragment.
pub(crate) async fn groups_from_graph(
    web: &HttpClient,
    user_info: Option<&Url>,
    access_token: &str,
) -> Result<BTreeSet<String>, String> {
    let failed = |cause: String| {
        format!(
            "the user is in too many groups for the ID token, and Microsoft Graph did not list them ({cause}). Give \
             the application the permission User.Read, or have the token list only the groups that are assigned to it"
        )
    };
    let url = user_info.and_then(|url| url.join("/v1.0/me/getMemberObjects").ok());
    let url = url.ok_or_else(|| failed("the provider names no userinfo endpoint".into()))?;
    let request = web.0.post(url).bearer_auth(access_token).header("Content-Type", "application/json");
    let request = request.body(json!({"securityEnabledOnly": false}).to_string());
    let answer = web.send(request.build()).await.map_err(|cause| failed(cause.to_string()))?;
    let body: Value = serde_json::from_slice(answer.body()).unwrap_or_default();
    if !answer.status().is_success() || !body["value"].is_array() {
        let code = body["error"]["code"].as_str().unwrap_or_default();
        return Err(failed(
            format!("it answered {} {code:.100}", answer.status().as_u16()).trim().to_owned(),
        ));
    }
    Ok(names_in(&body["value"]))
}

/// Zitadel's roles are the keys of an object.
fn names_in(value: &Value) -> BTreeSet<String> {
    if let Value::Object(by_name) = value {
        return by_name.keys().cloned().collect();
    }
    let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    listed.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(claims: Value, claim: &str) -> Option<Vec<String>> {
        serde_json::from_value::<Claims>(claims).unwrap().groups(claim).map(Vec::from_iter)
    }

    #[test]
    fn groups_are_read_in_each_providers_form() {
        let roles = "urn:zitadel:iam:org:project:roles";
        for (claims, claim) in [
            (json!({"groups": ["ops"]}), "groups"),
            (json!({"realm_access": {"roles": ["ops"]}}), "realm_access.roles"),
            (json!({"hd": "ops"}), "hd"),
            (json!({roles: {"ops": {"1234": "example.org"}}}), roles),
            (json!({"email": "ops", "email_verified": true}), "email"),
            (json!({"email": "ops"}), "email"),
        ] {
            assert_eq!(groups(claims, claim), Some(vec!["ops".into()]), "{claim}");
        }
        assert_eq!(groups(json!({"email": "ops", "email_verified": false}), "email"), None);
    }
}
