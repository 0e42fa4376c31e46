//! Corrects the topic settings whose source or default a broker reports wrongly.
//!
//! When a broker sets `log.retention.hours`, a topic's `retention.ms` follows it but is reported as Kafka's
//! default. The same goes for each setting whose broker-wide form has another unit.

use std::time::Duration;

use weir_base::time::millis;
use weir_model::settings::{Setting, SettingSource};
use weir_protocol::{ConfigEntry, ConfigSource};

use super::setting_source;

struct InheritedSetting {
    name: &'static str,
    default: &'static str,
    /// The broker settings that it inherits from. The first one that is set wins.
    from: &'static [&'static str],
}

const WEEK_MS: &str = "604800000";
const INHERITED: [InheritedSetting; 4] = [
    InheritedSetting {
        name: "retention.ms",
        default: WEEK_MS,
        from: &["log.retention.ms", "log.retention.minutes", "log.retention.hours"],
    },
    InheritedSetting { name: "segment.ms", default: WEEK_MS, from: &["log.roll.ms", "log.roll.hours"] },
    InheritedSetting {
        name: "segment.jitter.ms",
        default: "0",
        from: &["log.roll.jitter.ms", "log.roll.jitter.hours"],
    },
    InheritedSetting {
        name: "flush.ms",
        default: "9223372036854775807",
        from: &["log.flush.interval.ms", "log.flush.scheduler.interval.ms"],
    },
];

/// The defaults of settings that have no broker-wide form. Brokers do not report the default once a topic
/// overrides it.
const TOPIC_ONLY: [(&str, &str); 5] = [
    ("follower.replication.throttled.replicas", ""),
    ("leader.replication.throttled.replicas", ""),
    ("remote.log.copy.disable", "false"),
    ("remote.log.delete.on.disable", "false"),
    ("remote.storage.enable", "false"),
];

pub(super) fn broker_keys() -> Vec<&'static str> {
    INHERITED.iter().flat_map(|setting| setting.from).copied().collect()
}

/// `broker_entries` holds the broker's values of [`broker_keys`], if they could be read.
pub(super) fn correct(mut setting: Setting, broker_entries: Option<&[ConfigEntry]>) -> Setting {
    setting.default = setting.default.or_else(|| topic_only_default(&setting.name));
    let Some(known) = INHERITED.iter().find(|known| known.name == setting.name) else { return setting };
    setting.default = Some(known.default.to_owned());
    if setting.source == SettingSource::Default {
        let source = match broker_entries.and_then(|broker_entries| known.set_on(broker_entries)) {
            Some(entry) => setting_source(entry.source),
            None if setting.value == setting.default => SettingSource::Default,
            None => SettingSource::Unknown,
        };
        setting.source = source.into();
    }
    setting
}

/// The value and source that would apply without the topic's override, if they can be known.
pub(super) fn fallback(
    entry: &ConfigEntry,
    broker_entries: Option<&[ConfigEntry]>,
) -> Option<(Option<String>, SettingSource)> {
    let Some(known) = INHERITED.iter().find(|known| known.name == entry.name) else {
        return match entry.synonyms.iter().find(|synonym| synonym.source != ConfigSource::Topic) {
            Some(synonym) => Some((synonym.value.clone(), setting_source(synonym.source))),
            None if entry.source != ConfigSource::Topic => {
                Some((entry.value.clone(), setting_source(entry.source)))
            }
            None => topic_only_default(&entry.name).map(|default| (Some(default), SettingSource::Default)),
        };
    };
    let Some(set) = known.set_on(broker_entries?) else {
        return Some((Some(known.default.to_owned()), SettingSource::Default));
    };
    Some((Some(in_ms(&set.name, set.value.as_deref()?)?), setting_source(set.source)))
}

/// The broker settings that apply when this one is not set. Each may have a different unit.
pub fn alternative_names(name: &str) -> &'static [&'static str] {
    INHERITED.iter().find(|known| known.from[0] == name).map_or(&[], |known| &known.from[1..])
}

/// Converts a setting's value to milliseconds, from the unit in its name. The result is -1 for no limit.
pub fn in_ms(name: &str, value: &str) -> Option<String> {
    let unit = match name.rsplit('.').next() {
        Some("hours") => Duration::from_hours(1),
        Some("minutes") => Duration::from_mins(1),
        _ => Duration::from_millis(1),
    };
    Some(value.parse::<i64>().ok()?.saturating_mul(millis(unit)).max(-1).to_string())
}

fn topic_only_default(name: &str) -> Option<String> {
    TOPIC_ONLY.iter().find(|(known, _)| *known == name).map(|(_, default)| (*default).to_owned())
}

impl InheritedSetting {
    fn set_on<'a>(&self, broker_entries: &'a [ConfigEntry]) -> Option<&'a ConfigEntry> {
        let is_set = |key: &&str| {
            broker_entries.iter().find(|entry| entry.name == *key && entry.source != ConfigSource::BuiltIn)
        };
        self.from.iter().find_map(is_set)
    }
}
