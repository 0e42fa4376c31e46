//! Turns a service's settings as a user wrote them into a `ServiceConfig`. It reads files, so it blocks.

use std::path::Path;

use weir_base::web::{is_https, web_address};
use weir_base::wording::quoted;
use weir_model::connections::{ServiceSettings, TlsSettings};

use super::key_files::{TlsMaterial, read_tls_files};
use super::login::given;
use super::oauth::check_token_url;
use super::rotation::{Occasion, service_to_follow};
use super::service_config::{
    EXTENSION_HEADERS, IDENTITY_POOL, LOGICAL_CLUSTER, ServiceConfig, ServiceEndpoint, ServiceSecrets,
};

/// Relative paths start from `folder`. The error is a sentence fragment that starts with the field's name.
pub fn resolve_service(written: ServiceSettings, folder: &Path) -> Result<ServiceConfig, String> {
    resolve_service_for(Occasion::Saving, written, folder, None)
}

/// For settings that are to be stored. Secrets that `written` leaves out come from `stored`, where that is safe.
pub fn resolve_service_with_stored(
    written: ServiceSettings,
    stored: Option<&ServiceConfig>,
) -> Result<ServiceConfig, String> {
    let mut config = resolve_service_for(Occasion::Saving, written.clone(), Path::new(""), stored)?;
    config.secrets.written =
        service_to_follow(written, stored.and_then(|stored| stored.secrets.written.as_ref()));
    Ok(stored.filter(|stored| config.repeats(stored)).cloned().unwrap_or(config))
}

pub(super) fn resolve_service_for(
    occasion: Occasion,
    written: ServiceSettings,
    folder: &Path,
    stored: Option<&ServiceConfig>,
) -> Result<ServiceConfig, String> {
    let ServiceSettings {
        url,
        username,
        password,
        token_url,
        scope,
        extensions,
        truststore,
        keystore,
        key,
        key_password,
    } = written;
    let url = checked_url(&url)?;
    let files = TlsSettings { verification: None, truststore, keystore, key, key_password };
    let (stored_trusted, stored_chain) = stored
        .map(|stored| (&stored.endpoint.trusted[..], &stored.endpoint.own_chain[..]))
        .unwrap_or_default();
    let TlsMaterial { trusted, own_chain, key } =
        read_tls_files(&files, folder, stored_trusted, stored_chain)?;
    if !own_chain.is_empty() && !is_https(&url) {
        return Err("keystore: mutual TLS needs an https URL".into());
    }
    let endpoint = ServiceEndpoint {
        url,
        username: username.filter(|name| !name.is_empty()),
        trusted,
        token_url: given(token_url),
        scope: given(scope),
        extensions: extensions.unwrap_or_default(),
        own_chain,
    };
    check_login(&endpoint)?;
    let password = match password {
        Some(given) => Some(given.0).filter(|password| !password.is_empty()),
        None => stored_password(occasion, &endpoint, stored)?,
    };
    check_password(&endpoint, password.as_deref())?;
    let key = match key {
        None if !endpoint.own_chain.is_empty() => Some(stored_key(occasion, &endpoint, stored)?),
        given => given,
    };
    let config = ServiceConfig::new(endpoint, ServiceSecrets { password, key, written: None });
    let field = if config.secrets.key.is_some() { "keystore" } else { "truststore" };
    config.access().map_err(|cause| format!("{field}: {cause}"))?;
    Ok(config)
}

fn checked_url(written: &str) -> Result<String, String> {
    let url = written.trim().trim_end_matches('/');
    let is_valid =
        |url: reqwest::Url| url.authority().find('@').is_none() && url.query().or(url.fragment()).is_none();
    if !web_address(url).is_some_and(is_valid) || url.contains(',') {
        return Err("url: it must be one http or https URL, without credentials or a query".into());
    }
    Ok(url.to_owned())
}

fn check_login(endpoint: &ServiceEndpoint) -> Result<(), String> {
    let ServiceEndpoint { username, token_url, scope, extensions, .. } = endpoint;
    match token_url {
        Some(_) if username.is_none() => {
            return Err("username: token_url needs the OAuth client id here".into());
        }
        Some(url) => check_token_url(url).map_err(|cause| format!("token_url: {cause}"))?,
        None if scope.is_some() => return Err("scope: it has no effect without token_url".into()),
        None if username.is_some() && !extensions.is_empty() => {
            return Err("extensions: they are sent only with a bearer token".into());
        }
        None => {}
    }
    for (name, value) in extensions {
        if !EXTENSION_HEADERS.iter().any(|(known, _)| *known == name.as_str()) {
            return Err(format!("extensions: {} is not {LOGICAL_CLUSTER} or {IDENTITY_POOL}", quoted(name)));
        }
        if value.is_empty() || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("extensions: {name} must be an id, in ASCII and without spaces"));
        }
    }
    Ok(())
}

fn check_password(endpoint: &ServiceEndpoint, password: Option<&str>) -> Result<(), String> {
    match password {
        None if endpoint.token_url.is_some() => {
            Err("password: token_url needs the OAuth client secret here".into())
        }
        Some(token) if endpoint.username.is_none() && token.contains(char::is_control) => {
            Err("password: a bearer token can't contain a line break or another control character".into())
        }
        _ => Ok(()),
    }
}

fn stored_password(
    occasion: Occasion,
    endpoint: &ServiceEndpoint,
    stored: Option<&ServiceConfig>,
) -> Result<Option<String>, String> {
    let Some(stored) = stored.filter(|stored| stored.secrets.password.is_some()) else { return Ok(None) };
    let before = &stored.endpoint;
    let is_same_account = endpoint.username == before.username && endpoint.token_url == before.token_url;
    let account_change = (!is_same_account).then_some("the user name or the token endpoint has changed");
    match server_change(occasion, endpoint, before).or(account_change) {
        Some(change) => Err(give_again("password", change)),
        None => Ok(stored.secrets.password.clone()),
    }
}

fn stored_key(
    occasion: Occasion,
    endpoint: &ServiceEndpoint,
    stored: Option<&ServiceConfig>,
) -> Result<Vec<u8>, String> {
    let (before, key) = stored
        .filter(|stored| stored.endpoint.own_chain == endpoint.own_chain)
        .and_then(|stored| Some((&stored.endpoint, stored.secrets.key.clone()?)))
        .ok_or("key: it is needed, since the keystore has none")?;
    // Weir shows its certificate to the token endpoint too.
    let has_new_token_url = endpoint.token_url.is_some() && endpoint.token_url != before.token_url;
    match server_change(occasion, endpoint, before)
        .or(has_new_token_url.then_some("the token endpoint has changed"))
    {
        Some(change) => Err(give_again("keystore", change)),
        None => Ok(key),
    }
}

/// Describes the change, if there is one, after which another server could answer.
fn server_change(
    occasion: Occasion,
    endpoint: &ServiceEndpoint,
    before: &ServiceEndpoint,
) -> Option<&'static str> {
    if endpoint.url != before.url {
        Some("the address has changed")
    } else if occasion == Occasion::Saving && endpoint.trusted != before.trusted {
        Some("the TLS trust settings have changed")
    } else {
        None
    }
}

pub(super) fn give_again(field: &str, change: &str) -> String {
    format!("{field}: give it again, since {change}. Weir never sends a stored secret anywhere new")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::ServiceKind;
    use super::*;

    fn resolved(written: Value, stored: Option<&ServiceConfig>) -> Result<ServiceConfig, String> {
        resolve_service_with_stored(serde_json::from_value(written).unwrap(), stored)
    }

    /// An OAuth client, with `changes` made to it.
    fn oauth_client(changes: Value) -> Value {
        let mut written = json!({
            "url": "http://service.test/", "username": "weir", "password": "hunter2",
            "token_url": "http://login.test/token",
        });
        written.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        written
    }

    #[test]
    fn a_mistake_is_named_by_its_field_and_without_the_secret() {
        for (changes, expected) in [
            (json!({"url": "service.test"}), "url: it must be"),
            (json!({"url": "http://weir:hunter2@service.test"}), "url: it must be"),
            (json!({"token_url": "http://weir:hunter2@login.test"}), "token_url: it must be"),
            (json!({"username": null}), "username: token_url needs"),
            (json!({"password": ""}), "password: token_url needs"),
            (json!({"token_url": null, "scope": "read"}), "scope: it has no effect"),
            (json!({"token_url": null, "username": null, "password": "hunter2\n"}), "password: a bearer"),
            (json!({"token_url": null, "extensions": {"logicalCluster": "a"}}), "extensions: they are sent"),
            (json!({"extensions": {"cluster": "a"}}), "extensions: \"cluster\" is not"),
            (json!({"extensions": {"logicalCluster": "a\nb"}}), "extensions: logicalCluster must"),
            (json!({"keystore": {"stored": "CN=weir"}}), "keystore: no file was given"),
            (json!({"truststore": {"text": "hunter2"}}), "truststore: it is not PEM"),
        ] {
            let error = resolved(oauth_client(changes), None).err().unwrap();
            assert!(error.starts_with(expected) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_stored_password_is_kept_only_for_the_same_recipient() {
        let stored = resolved(oauth_client(json!({})), None).unwrap();
        let mut shown = serde_json::to_value(stored.present()).unwrap();
        assert!(!shown.to_string().contains("hunter2"));
        shown["scope"] = json!("read");
        assert!(resolved(shown.clone(), Some(&stored)).unwrap().has_same_secrets(&stored));

        shown["scope"] = Value::Null;
        for (field, value) in [
            ("url", json!("http://elsewhere.test")),
            ("username", json!("other")),
            ("token_url", json!("http://elsewhere.test/token")),
            ("token_url", Value::Null),
        ] {
            let mut changed = shown.clone();
            changed[field] = value;
            let error = resolved(changed, Some(&stored)).err().unwrap();
            assert!(error.starts_with("password: give it again"), "{error}");
        }
    }

    #[test]
    fn a_secret_that_travels_unencrypted_gets_a_notice() {
        let codes = |written: Value| {
            let notices = resolved(written, None).unwrap().security_notices(ServiceKind::Connect);
            Vec::from_iter(notices.into_iter().map(|notice| notice.code))
        };
        assert_eq!(codes(oauth_client(json!({}))), ["connect_unencrypted", "connect_token_url_unencrypted"]);
        assert_eq!(codes(oauth_client(json!({"token_url": null}))), ["connect_unencrypted"]);
        assert!(codes(json!({"url": "http://service.test"})).is_empty());
    }
}
