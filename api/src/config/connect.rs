//! The Connect clusters that weir.yaml names under a cluster.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use weir_engine::ConnectOptions;
use weir_model::Secret;
use weir_model::connections::{KeyFile, ServiceSettings};

use super::references;
use super::values::ClusterName;

/// A name, and the fields of `ServiceSettings`. If those were flattened into it, serde could not refuse unknown keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConnectCluster {
    name: ClusterName,
    url: String,
    username: Option<String>,
    password: Option<Secret>,
    token_url: Option<String>,
    scope: Option<String>,
    extensions: Option<BTreeMap<String, String>>,
    truststore: Option<KeyFile>,
    keystore: Option<KeyFile>,
    key: Option<KeyFile>,
    key_password: Option<Secret>,
}

impl ConnectCluster {
    fn into_settings(self) -> ServiceSettings {
        ServiceSettings {
            url: self.url,
            username: self.username,
            password: self.password,
            token_url: self.token_url,
            scope: self.scope,
            extensions: self.extensions,
            truststore: self.truststore,
            keystore: self.keystore,
            key: self.key,
            key_password: self.key_password,
        }
    }
}

/// `cluster` is the name of their Kafka cluster. Relative paths start from `folder`.
pub fn resolve(
    written: Vec<ConnectCluster>,
    cluster: &str,
    folder: &Path,
) -> Result<Vec<ConnectOptions>, String> {
    let limit = ConnectOptions::MAX_PER_CLUSTER;
    if written.len() > limit {
        return Err(format!(
            "the cluster {cluster}: connect: a cluster has {limit} Connect clusters at most"
        ));
    }
    let mut resolved = Vec::<ConnectOptions>::new();
    for connect in written {
        let name = connect.name.0.clone();
        if resolved.iter().any(|known| known.name == name) {
            return Err(format!(
                "the cluster {cluster} has two Connect clusters named \"{name}\"; give each a name of its own"
            ));
        }
        let (written, folder) = (connect.into_settings(), folder.to_owned());
        let read = move || {
            let mut settings = written.clone();
            references::start_from(&folder);
            references::expand_service(&mut settings)?;
            weir_engine::resolve_service(settings, &folder)
        };
        let connection =
            read().map_err(|cause| format!("the Connect cluster {name} of {cluster}: {cause}"))?;
        let connection = connection.reread_by(read);
        resolved.push(ConnectOptions { cluster: cluster.to_owned(), name, connection });
    }
    Ok(resolved)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> Result<Vec<ConnectOptions>, String> {
        let written: Option<Vec<ConnectCluster>> = weir_yaml::parse(yaml.as_bytes())?;
        resolve(written.unwrap_or_default(), "default", Path::new(""))
    }

    #[test]
    fn references_are_replaced_in_the_settings_of_oauth() {
        let yaml = "
- name: pipelines
  url: http://connect.test/${CARGO_PKG_NAME}
  token_url: http://login.test/${CARGO_PKG_NAME}
  username: ${CARGO_PKG_NAME}
  password: hunter2
  scope: ${CARGO_PKG_NAME}
  extensions:
    identityPoolId: ${CARGO_PKG_NAME}
";
        let shown = format!("{:?}", read(yaml).unwrap()[0].connection.present());
        assert_eq!(shown.matches(env!("CARGO_PKG_NAME")).count(), 5, "{shown}");
    }

    #[test]
    fn a_mistake_is_named() {
        for (yaml, cause) in [
            ("[{name: a, url: 'http://a.test'}, {name: a, url: 'http://b.test'}]", "two Connect clusters"),
            ("[{name: a b, url: 'http://a.test'}]", "use up to 64 letters"),
            ("[{name: a, url: 'http://a.test', pasword: hunter2}]", "pasword"),
            ("[{name: a, url: 'a.test:8083'}]", "the Connect cluster a of default: url:"),
            ("[{name: a, url: 'http://a.test', key_password: '${WEIR_NOT_SET}'}]", "WEIR_NOT_SET"),
        ] {
            let message = read(yaml).err().unwrap();
            assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        }
    }
}
