//! Where weir.yaml says that a cluster's brokers have their metrics.

use std::path::Path;

use weir_engine::MetricEndpoints;
use weir_model::connections::ServiceSettings;

use super::references;

/// Relative paths start from `folder`. The error starts with the name of the field.
pub fn resolve(written: ServiceSettings, folder: &Path) -> Result<MetricEndpoints, String> {
    references::start_from(folder);
    let template = references::expand(&written.url)?;
    // The login and the certificates are checked against the URL that some broker would have.
    let example = MetricEndpoints::url_of(&template, 1, "broker");
    if example.contains(['{', '}']) {
        return Err("url: the only placeholders allowed are {host} and {id}".into());
    }
    let folder = folder.to_owned();
    let read = move || {
        let mut settings = written.clone();
        references::start_from(&folder);
        references::expand_service(&mut settings)?;
        weir_engine::resolve_service(ServiceSettings { url: example.clone(), ..settings }, &folder)
    };
    Ok(MetricEndpoints { template, connection: read()?.reread_by(read).connection()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> Result<MetricEndpoints, String> {
        resolve(weir_yaml::parse(yaml.as_bytes())?.unwrap(), Path::new(""))
    }

    #[test]
    fn a_template_names_each_broker() {
        let endpoints = read("url: 'http://{host}:940{id}/metrics'").unwrap();
        assert_eq!(MetricEndpoints::url_of(&endpoints.template, 2, "::1"), "http://[::1]:9402/metrics");
    }

    #[test]
    fn a_mistake_is_named() {
        for (yaml, cause) in [
            ("url: 'http://{hostname}:9404/metrics'", "allowed are {host} and {id}"),
            ("url: '{host}:9404'", "one http or https URL"),
            ("{url: 'http://{host}:9404', pasword: a}", "pasword"),
        ] {
            let message = read(yaml).err().unwrap();
            assert!(message.contains(cause), "{message}");
        }
    }
}
