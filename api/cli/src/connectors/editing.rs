//! Puts a connector's settings together from a file and from flags.

use std::collections::BTreeMap;
use std::path::Path;

use clap::Args;
use weir_model::connect::{ConnectorConfigChange, ConnectorCreation, ConnectorSettings};

use super::config_file::{self, NAME};
use crate::exit::{Exit, Result};
use crate::files::{self, in_file};

// These are split after clap has read them, since its errors repeat the argument, which may be a password.
#[derive(Args)]
pub struct SettingFlags {
    /// Set a value. Can be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Set a value, such as a password, from an environment variable. Can be repeated
    #[arg(long, value_name = "NAME=VARIABLE")]
    set_env: Vec<String>,
    /// Set a value from a file, or from standard input with -. Can be repeated
    #[arg(long, value_name = "NAME=PATH")]
    set_file: Vec<String>,
}

impl SettingFlags {
    fn read(self) -> Result<BTreeMap<String, String>> {
        let mut settings = BTreeMap::new();
        let mut add = |name: &str, value: String| match settings.insert(name.to_owned(), value) {
            Some(_) => Err(Exit::Invalid.because(format!("{name} is given twice"))),
            None => Ok(()),
        };
        for written in &self.set {
            let (name, value) = split(written, "--set NAME=VALUE")?;
            add(name, value.to_owned())?;
        }
        for written in &self.set_env {
            let (name, variable) = split(written, "--set-env NAME=VARIABLE")?;
            add(name, required_variable(name, variable)?)?;
        }
        for written in &self.set_file {
            let (name, path) = split(written, "--set-file NAME=PATH")?;
            add(name, files::read_value(Path::new(path))?)?;
        }
        Ok(settings)
    }
}

fn split<'a>(written: &'a str, usage: &str) -> Result<(&'a str, &'a str)> {
    match written.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim(), value)),
        _ => Err(Exit::Invalid.because(format!("expected {usage}"))),
    }
}

/// The error does not repeat the variable, since after `NAME=$VARIABLE` that would be its value.
fn required_variable(setting: &str, variable: &str) -> Result<String> {
    let value = if files::is_variable_name(variable) { files::read_variable(variable)? } else { None };
    value.ok_or_else(|| {
        Exit::Invalid.because(format!(
            "the variable that --set-env names for {setting} is not set, or is empty. Give its name without a $"
        ))
    })
}

fn read_config(file: &Path, flags: SettingFlags) -> Result<BTreeMap<String, String>> {
    let text = files::read_text(file)?;
    let mut config = config_file::parse(&text, &files::extension(file)).map_err(in_file(file))?;
    config.extend(flags.read()?);
    Ok(config)
}

pub fn creation(file: &Path, name: Option<String>, flags: SettingFlags) -> Result<ConnectorCreation> {
    let mut config = read_config(file, flags)?;
    let name = name
        .or(config.remove(NAME))
        .ok_or_else(|| in_file(file)("the configuration has no name, so give one with --name".into()))?;
    Ok(ConnectorCreation { name, config: ConnectorSettings(config), state: None })
}

pub fn config_change(
    connector: &str,
    file: Option<&Path>,
    flags: SettingFlags,
    remove: Vec<String>,
) -> Result<ConnectorConfigChange> {
    let mut change = ConnectorConfigChange::default();
    if let Some(file) = file {
        let mut config = read_config(file, flags)?;
        if let Some(other) = config.insert(NAME.into(), connector.into()).filter(|name| name != connector) {
            return Err(in_file(file)(format!("this is the configuration of {other}, not of {connector}")));
        }
        change.config = Some(ConnectorSettings(config));
    } else {
        let set = flags.read()?;
        if set.is_empty() && remove.is_empty() {
            return Err(Exit::Invalid.because("give --set, --set-env, --set-file, --remove or --file"));
        }
        change.set = Some(ConnectorSettings(set));
        change.remove = Some(remove);
    }
    Ok(change)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(set: &[&str], set_env: &[&str]) -> Result<BTreeMap<String, String>> {
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
        SettingFlags { set: owned(set), set_env: owned(set_env), set_file: Vec::new() }.read()
    }

    #[test]
    fn a_value_is_sent_as_it_was_typed() {
        let settings = read(&["poll.interval.ms=7d", "url=a?b=c ", "prefix="], &[]).unwrap();
        assert_eq!(Vec::from_iter(settings.values().map(String::as_str)), ["7d", "", "a?b=c "]);
    }

    #[test]
    fn a_mistake_does_not_repeat_what_may_be_a_password() {
        for failure in [
            read(&["hunter2"], &[]),
            read(&["password=hunter2", "password=hunter3"], &[]),
            read(&[], &["password=hunter2"]),
        ] {
            let failure = failure.unwrap_err();
            assert!(failure.exit == Exit::Invalid && !failure.message.contains("hunter"), "{failure:?}");
        }
    }
}
