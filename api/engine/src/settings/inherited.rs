//! Topic settings about which a broker's answer misleads.
//!
//! When a broker sets `log.retention.hours`, a topic's `retention.ms` follows it but is reported as
//! Kafka's default. The same goes for each setting whose broker-wide form has another unit.

use weir_model::settings::{Setting, SettingSource};
use weir_protocol::{ConfigEntry, ConfigSource};

struct Inherited {
    name: &'static str,
    default: &'static str,
    /// The first of these that is set wins.
    from: &'static [&'static str],
}

const WEEK_MS: &str = "604800000";
const INHERITED: [Inherited; 4] = [
    Inherited {
        name: "retention.ms",
        default: WEEK_MS,
        from: &["log.retention.ms", "log.retention.minutes", "log.retention.hours"],
    },
    Inherited { name: "segment.ms", default: WEEK_MS, from: &["log.roll.ms", "log.roll.hours"] },
    Inherited {
        name: "segment.jitter.ms",
        default: "0",
        from: &["log.roll.jitter.ms", "log.roll.jitter.hours"],
    },
    Inherited {
        name: "flush.ms",
        default: "9223372036854775807",
        from: &["log.flush.interval.ms", "log.flush.scheduler.interval.ms"],
    },
];

/// Settings that no broker-wide one stands behind. Once overridden, brokers do not tell their defaults.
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

/// `of_broker` holds the broker's values of [`broker_keys`], if they could be read.
pub(super) fn correct(mut setting: Setting, of_broker: Option<&[ConfigEntry]>) -> Setting {
    setting.default = setting.default.or_else(|| topic_only_default(&setting.name));
    let Some(known) = INHERITED.iter().find(|known| known.name == setting.name) else { return setting };
    setting.default = Some(known.default.to_owned());
    if setting.source == SettingSource::Default {
        setting.source = match of_broker.and_then(|of_broker| known.set_on(of_broker)) {
            Some(entry) => super::source(entry.source),
            None if setting.value == setting.default => SettingSource::Default,
            None => SettingSource::Unknown,
        };
    }
    setting
}

/// What would hold if the topic had no override of its own, if that can be known.
pub(super) fn fallback(
    entry: &ConfigEntry,
    of_broker: Option<&[ConfigEntry]>,
) -> Option<(Option<String>, SettingSource)> {
    let Some(known) = INHERITED.iter().find(|known| known.name == entry.name) else {
        return match entry.synonyms.iter().find(|synonym| synonym.source != ConfigSource::Topic) {
            Some(synonym) => Some((synonym.value.clone(), super::source(synonym.source))),
            None if entry.source != ConfigSource::Topic => {
                Some((entry.value.clone(), super::source(entry.source)))
            }
            None => topic_only_default(&entry.name).map(|default| (Some(default), SettingSource::Default)),
        };
    };
    let Some(set) = known.set_on(of_broker?) else {
        return Some((Some(known.default.to_owned()), SettingSource::Default));
    };
    Some((Some(in_ms(&set.name, set.value.as_deref()?)?), super::source(set.source)))
}

/// The settings that hold, each in a unit of its own, while a broker has no value for this one.
pub(super) fn standing_in_for(name: &str) -> &'static [&'static str] {
    INHERITED.iter().find(|known| known.from[0] == name).map_or(&[], |known| &known.from[1..])
}

/// The value of a length of time, whichever unit its name gives it.
pub(super) fn in_ms(name: &str, value: &str) -> Option<String> {
    let unit_ms = match name.rsplit('.').next() {
        Some("hours") => 3_600_000,
        Some("minutes") => 60_000,
        _ => 1,
    };
    Some(value.parse::<i64>().ok()?.saturating_mul(unit_ms).max(-1).to_string())
}

fn topic_only_default(name: &str) -> Option<String> {
    TOPIC_ONLY.iter().find(|(known, _)| *known == name).map(|(_, default)| (*default).to_owned())
}

impl Inherited {
    fn set_on<'a>(&self, of_broker: &'a [ConfigEntry]) -> Option<&'a ConfigEntry> {
        let is_set = |key: &&str| {
            of_broker.iter().find(|entry| entry.name == *key && entry.source != ConfigSource::BuiltIn)
        };
        self.from.iter().find_map(is_set)
    }
}
