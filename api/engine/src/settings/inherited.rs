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

pub(super) fn broker_keys() -> Vec<&'static str> {
    INHERITED.iter().flat_map(|setting| setting.from).copied().collect()
}

/// `of_broker` holds the broker's values of [`broker_keys`], if they could be read.
pub(super) fn correct(mut setting: Setting, of_broker: Option<&[ConfigEntry]>) -> Setting {
    let Some(known) = INHERITED.iter().find(|known| known.name == setting.name) else { return setting };
    setting.default = Some(known.default.to_owned());
    if setting.source == SettingSource::Default {
        let is_set = |key: &&str| {
            of_broker?.iter().find(|entry| entry.name == *key && entry.source != ConfigSource::BuiltIn)
        };
        setting.source = match known.from.iter().find_map(is_set) {
            Some(entry) => super::source(entry.source),
            None if setting.value == setting.default => SettingSource::Default,
            None => SettingSource::Unknown,
        };
    }
    setting
}
