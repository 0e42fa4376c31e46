//! weir.yaml.

use std::path::Path;

use serde::Deserialize;

use super::access::{Ldap, Oidc, Role, Team};
use super::alerts::Alerts;
use super::clusters::Cluster;
use super::references::{self, LiveText, Text};
use super::sources;
use super::values::{BasePath, Listen, Period, Proxies, PublicUrl};
use crate::logging::LogFormat;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub listen: Option<Listen>,
    pub data_dir: Option<Text>,
    pub database_url: Option<LiveText>,
    pub secret_key_file: Option<Text>,
    pub tls_certificate: Option<Text>,
    pub tls_key: Option<Text>,
    pub public_url: Option<PublicUrl>,
    pub trusted_proxies: Option<Proxies>,
    pub approval_lifetime: Option<Period>,
    pub oidc: Option<Oidc>,
    pub ldap: Option<Ldap>,
    pub roles: Option<Vec<Role>>,
    pub teams: Option<Vec<Team>>,
    pub sample_interval: Option<Period>,
    pub status_window: Option<Period>,
    pub alerts: Option<Alerts>,
    pub sources: Option<Vec<sources::Source>>,
    pub source_storage: Option<sources::Storage>,
    pub live_deadline: Option<Period>,
    pub preview_lifetime: Option<Period>,
    pub base_path: Option<BasePath>,
    pub log_format: Option<LogFormat>,
    pub clusters: Option<Vec<Cluster>>,
}

/// Paths in it start from `folder`, so that it means the same from any working directory.
pub fn read(path: &Path, folder: &Path) -> Result<Settings, String> {
    references::start_from(folder);
    let settings = weir_yaml::read_file(path, 1).and_then(|bytes| parse(&bytes));
    settings.map_err(|cause| format!("{}: {cause}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Settings, String> {
    weir_yaml::parse(bytes).map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "sample_interval: 5s\nclusters:\n  - name: 2024\n    bootstrap: a:1, b:2\n";

    fn summary(bytes: &[u8]) -> String {
        let settings = parse(bytes).unwrap();
        let cluster = settings.clusters.unwrap().remove(0);
        let brokers: Vec<_> = cluster.bootstrap.unwrap().0.iter().map(ToString::to_string).collect();
        format!("{:?} {} {brokers:?}", settings.sample_interval.unwrap().0, cluster.name.0)
    }

    #[test]
    fn reads_the_file_however_it_was_saved() {
        let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [
            CLEAN.into(),
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into_bytes(),
            utf16,
            format!("---\n# Ours\n{}", CLEAN.replace("a:1, b:2", "[\"a:1\", 'b:2']").replace("5s", "5 s"))
                .into_bytes(),
        ] {
            assert_eq!(summary(&saved), r#"5s 2024 ["a:1", "b:2"]"#);
        }
        assert!(parse(b"# Ours\n# K\xf6ln\n").err().unwrap().contains("line 2 is not UTF-8"));
        assert!(
            parse(CLEAN.replace(' ', "\u{a0}").as_bytes())
                .err()
                .unwrap()
                .contains("Line 1 has a no-break space")
        );
        assert!(
            parse(b"clusters: []\n---\nsources: []\n")
                .err()
                .unwrap()
                .contains("a second document starts at line 3")
        );
        assert!(parse(b"# nothing yet\n").unwrap().clusters.is_none());
    }

    #[test]
    fn a_mistake_gets_its_cause_and_line_and_no_secret() {
        for (mistake, cause) in [
            ("sample_interval: 15", "unit"),
            ("sample_intervall: 5s", "sample_intervall"),
            ("listen: 8080", "HOST:PORT"),
            ("clusters: [{name: a, bootstrap: []}]", "at least one broker"),
        ] {
            let message =
                parse(format!("database_url: postgres://u:hunter2@h\n{mistake}\n").as_bytes()).err().unwrap();
            assert!(
                message.contains(cause) && message.contains("line 2") && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
