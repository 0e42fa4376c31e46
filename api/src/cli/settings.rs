//! Showing and editing settings, which topics, brokers and groups do alike.

use clap::Args;
use weir_model::changes::topics::ConfigChange;
use weir_model::settings::{Setting, exact_value};

use super::Result;
use super::api::Api;
use super::output::known;

#[derive(Args)]
#[group(required = true)]
pub struct Edits {
    /// A new value, with a unit if you like: retention.ms=7d. It may be repeated
    #[arg(long, value_parser = setting, value_name = "NAME=VALUE")]
    set: Vec<(String, String)>,
    /// A value to remove. It may be repeated
    #[arg(long, value_name = "NAME")]
    remove: Vec<String>,
}

impl From<Edits> for ConfigChange {
    fn from(edits: Edits) -> Self {
        Self { set: Some(edits.set.into_iter().collect()), remove: Some(edits.remove) }
    }
}

pub fn setting(written: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = written.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim().to_owned(), exact_value(name.trim(), value.trim())))
}

pub fn show_settings(api: &Api, path: &str) -> Result {
    api.show_list::<Setting>(
        path,
        &[("changed", Some("true".into()))],
        &[
            ("Setting", |it| it.name.clone()),
            ("Source", |it| it.source.as_str().into()),
            ("Value", |it| if it.sensitive { "(sensitive)".into() } else { known(it.value.as_ref()) }),
        ],
    )
}
