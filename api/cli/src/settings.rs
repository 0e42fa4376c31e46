//! Showing and editing settings, which topics, brokers and groups do alike.

use clap::Args;
use weir_client::Call;
use weir_model::Page;
use weir_model::changes::topics::ConfigChange;
use weir_model::settings::{Setting, SettingFilter, checked_value};

use crate::api::Api;
use crate::exit::Result;
use crate::output::known;

pub const CHANGED_ONLY: SettingFilter = SettingFilter { changed: Some(true) };

#[derive(Args)]
#[group(required = true)]
pub struct Edits {
    /// Set a value, optionally with a unit, such as retention.ms=7d. Can be repeated
    #[arg(long, value_parser = parse_setting, value_name = "NAME=VALUE")]
    set: Vec<(String, String)>,
    /// A setting to remove. Can be repeated
    #[arg(long, value_name = "NAME")]
    remove: Vec<String>,
}

impl From<Edits> for ConfigChange {
    fn from(edits: Edits) -> Self {
        Self { set: Some(edits.set.into_iter().collect()), remove: Some(edits.remove) }
    }
}

pub fn parse_setting(written: &str) -> std::result::Result<(String, String), String> {
    let (name, value) = written.split_once('=').ok_or("expected NAME=VALUE")?;
    let value =
        checked_value(name.trim(), value.trim()).map_err(|error| format!("the value is not {error}"))?;
    Ok((name.trim().to_owned(), value))
}

pub fn show_settings(api: &Api, call: Call<Page<Setting>>) -> Result {
    api.show_list::<Setting>(
        call,
        &[
            ("Setting", |it| it.name.clone()),
            ("Source", |it| it.source.as_str().into()),
            ("Value", |it| if it.sensitive { "(sensitive)".into() } else { known(it.value.as_ref()) }),
        ],
    )
}
