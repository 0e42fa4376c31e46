//! Has a worker check a configuration. A plugin may log in to check it, so kept secrets are guarded as for a change.

use std::collections::BTreeMap;

use weir_base::access::ResourceNames;
use weir_base::wording::{grouped, quoted, sentence};
use weir_base::{Error, Result, Scope};
use weir_model::Notice;
use weir_model::access::Permission;
use weir_model::connect::{
    ConnectorDraft, ConnectorSetting, ConnectorType, ConnectorValidation, SettingImportance,
};

use crate::configuration::{CLASS, Config, NAME, class_of, setting};
use crate::polling::{ConnectCluster, LiveConnector};
use crate::secrets::{
    FilledConfig, PasswordSettings, Secrets, fill_in_kept_secrets, has_reference, names_a_secret,
};
use crate::service::ConnectorService;
use crate::worker::{
    SettingDefinition, SettingVerdict, ValidatedSetting, is_addressable, is_refused_in_urls,
};

const MAX_SETTINGS: usize = 1000;
const MAX_NAME_BYTES: usize = 255;
const RESOLVED_VALUE_REFUSED: &str = "The worker refuses this value. Its message is hidden, because it \
                                      could quote the value that the config provider returned for the \
                                      reference.";

/// A requested configuration, and what is known about it without having it validated.
pub struct Draft {
    pub filled: FilledConfig,
    pub passwords: PasswordSettings,
    /// It is None if the worker has no such plugin.
    pub kind: Option<ConnectorType>,
}

#[derive(Default)]
pub struct Verdict {
    pub settings: Vec<ConnectorSetting>,
    /// Why the worker refused the configuration as a whole, as a sentence.
    pub refusal: Option<String>,
}

impl Verdict {
    pub fn errors(&self) -> BTreeMap<String, Vec<String>> {
        let wrong = self.settings.iter().filter(|setting| !setting.errors.is_empty());
        wrong.map(|setting| (setting.name.clone(), setting.errors.clone())).collect()
    }

    /// `error` takes the place of the worker's, which is only that the setting is missing.
    fn set_error(&mut self, name: &str, error: String) {
        match self.settings.iter_mut().find(|setting| setting.name == name) {
            Some(setting) => setting.errors = vec![error],
            None => self.settings.push(ConnectorSetting { errors: vec![error], ..undefined_setting(name) }),
        }
    }
}

impl ConnectorService {
    pub async fn validate_connector(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        ConnectorDraft { name, config }: ConnectorDraft,
    ) -> Result<ConnectorValidation> {
        // A form asks for its fields before the connector has a name.
        let is_named = !name.is_empty();
        if is_named {
            check_new_name(&name)?;
            scope.require_on(Permission::ConnectorWrite, &ResourceNames::of_connector(&name))?;
        }
        let name = if is_named { name } else { "draft".to_owned() };
        let requested = checked_config(&name, config.0)?;
        let reading = self.read(scope, cluster, connect, |_, connect, _| async move {
            let current = if is_named { connect.find_connector(&name).await? } else { None };
            Draft::new(&connect, &requested, current.as_ref()).await?.validate(&connect).await
        });
        let Verdict { mut settings, refusal } = reading.await?;
        let of_name =
            settings.extract_if(.., |setting| setting.name == NAME).flat_map(|setting| setting.errors);
        let notices = Vec::from_iter(of_name.chain(refusal).map(|message| Notice::new("rejected", message)));
        let error_count = settings.iter().filter(|setting| !setting.errors.is_empty()).count() as i32;
        Ok(ConnectorValidation { error_count, settings, notices })
    }
}

pub fn check_new_name(name: &str) -> Result<()> {
    let is_clean = name.trim() == name && !name.contains(is_refused_in_urls) && is_addressable(name);
    match is_clean && name.len() <= MAX_NAME_BYTES {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "name: give up to {MAX_NAME_BYTES} bytes, without /, \\, %, control characters, or a space at either end."
        ))),
    }
}

/// Adds the connector's name, as Connect does.
pub fn checked_config(name: &str, mut config: Config) -> Result<Config> {
    if config.len() > MAX_SETTINGS {
        return Err(Error::invalid(format!(
            "config: it can have at most {} settings.",
            grouped(MAX_SETTINGS as i64)
        )));
    } else if let Some(odd) =
        config.keys().find(|key| key.is_empty() || key.trim() != *key || key.len() > MAX_NAME_BYTES)
    {
        return Err(Error::invalid(format!(
            "config: {} is not a valid setting name. It is empty, too long, or has a space at one end.",
            quoted(odd)
        )));
    } else if setting(&config, CLASS).is_none() {
        return Err(Error::invalid("config: it needs connector.class, which names the plugin."));
    } else if let Some(other) = config.get(NAME).filter(|given| *given != name) {
        return Err(Error::invalid(format!(
            "config: the name setting is {}, but the connector is named {}. A connector can't be renamed.",
            quoted(other),
            quoted(name)
        )));
    }
    config.insert(NAME.into(), name.to_owned());
    Ok(config)
}

impl Draft {
    pub async fn new(
        connect: &ConnectCluster,
        requested: &Config,
        current: Option<&LiveConnector>,
    ) -> Result<Self> {
        let (clear, shown) =
            current.map(|current| (current.config.clone(), current.shown_config())).unwrap_or_default();
        let filled = fill_in_kept_secrets(requested, &clear, &shown);
        let (plugins, passwords) =
            tokio::join!(connect.worker.plugins(), connect.password_settings(requested));
        let plugins = plugins.map_err(|error| connect.unavailable(error))?;
        Ok(Self {
            filled,
            passwords: passwords.map_err(|error| connect.unavailable(error))?,
            kind: plugins
                .iter()
                .find(|plugin| plugin.is_named(class_of(requested)))
                .map(|plugin| plugin.kind()),
        })
    }

    pub async fn validate(&self, connect: &ConnectCluster) -> Result<Verdict> {
        let FilledConfig { config, missing } = &self.filled;
        let class = class_of(config);
        let secrets = self.passwords.secrets_in(config);
        let mut verdict = Verdict::default();
        if self.kind.is_none() {
            verdict.set_error(
                CLASS,
                format!("The Connect cluster {} has no plugin {}.", connect.name, quoted(class)),
            );
            return Ok(verdict);
        }
        let validated = match connect.worker.validate(class, config).await {
            Ok(validation) => validation.configs,
            Err(error) if error.is_verdict() => {
                verdict.refusal = Some(sentence(format!(
                    "the worker refuses this configuration: {}",
                    error.describe(&secrets)
                )));
                let definition = connect.connector_definition(class).await.ok().flatten().unwrap_or_default();
                Vec::from_iter(
                    definition.into_iter().map(|it| ValidatedSetting { definition: Some(it), value: None }),
                )
            }
            Err(error) => return Err(error.into_error(&connect.name, &secrets)),
        };
        for mut setting in validated.into_iter().filter_map(|setting| present(setting, &secrets)) {
            if !setting.errors.is_empty()
                && config.get(&setting.name).is_some_and(|value| has_reference(value))
            {
                setting.errors = vec![RESOLVED_VALUE_REFUSED.to_owned()];
            }
            // A plugin may define a setting that Connect defines too.
            match verdict.settings.iter_mut().find(|known| known.name == setting.name) {
                Some(known) if known.errors.is_empty() => known.errors = setting.errors,
                Some(_) => {}
                None => verdict.settings.push(setting),
            }
        }
        missing.iter().for_each(|(name, why)| verdict.set_error(name, why.clone()));
        Ok(verdict)
    }
}

fn undefined_setting(name: &str) -> ConnectorSetting {
    defined_setting(SettingDefinition {
        name: name.to_owned(),
        kind: "string".into(),
        ..SettingDefinition::default()
    })
}

fn defined_setting(definition: SettingDefinition) -> ConnectorSetting {
    let importance =
        definition.importance.as_deref().and_then(|word| SettingImportance::parse(&word.to_lowercase()));
    let secret = definition.is_password()
        || (names_a_secret(&definition.name) && definition.kind.eq_ignore_ascii_case("string"));
    ConnectorSetting {
        label: definition.display_name.unwrap_or_else(|| definition.name.clone()),
        kind: definition.kind.to_lowercase(),
        group: definition.group,
        importance: importance.unwrap_or(SettingImportance::Medium).into(),
        required: definition.required,
        default: definition.default_value.filter(|_| !secret),
        documentation: definition.documentation.unwrap_or_default(),
        recommended: Vec::new(),
        visible: true,
        secret,
        errors: Vec::new(),
        name: definition.name,
    }
}

fn present(
    ValidatedSetting { definition, value }: ValidatedSetting,
    secrets: &Secrets,
) -> Option<ConnectorSetting> {
    let Some(SettingVerdict { name, recommended_values, errors, visible }) = value else {
        return definition.map(defined_setting);
    };
    let mut errors = Vec::from_iter(errors.into_iter().flatten().map(|error| secrets.scrub(&error)));
    errors.dedup();
    // After a value that it can't parse, Connect also complains that there is none.
    if errors.len() > 1 && errors.last().is_some_and(|error| error.starts_with("Invalid value null ")) {
        errors.pop();
    }
    let setting =
        definition.map(defined_setting).or_else(|| (!errors.is_empty()).then(|| undefined_setting(&name)))?;
    let recommended = recommended_values.into_iter().flatten().filter(|_| !setting.secret).collect();
    Some(ConnectorSetting { recommended, visible: visible.unwrap_or(true), errors, ..setting })
}
