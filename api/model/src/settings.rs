//! The settings of topics and brokers.

use crate::Open;
use crate::amounts::{self, AmountError};

words! {
    /// Where the value in force is set: on this topic or group, on one broker or on all at run time, in the
    /// broker's file, or nowhere.
    SettingSource {
        Topic = "topic",
        Group = "group",
        Broker = "broker",
        ClusterDefault = "cluster_default",
        BrokerFile = "broker_file",
        Default = "default",
        Unknown = "unknown",
    }
}

shapes! {
    /// One setting.
    pub struct Setting {
        #[cfg_attr(feature = "openapi", schema(examples("retention.ms")))]
        pub name: String,
        /// Null when unset or sensitive.
        #[cfg_attr(feature = "openapi", schema(examples("86400000")))]
        pub value: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = SettingSource))]
        pub source: Open<SettingSource>,
        /// Kafka's built-in value. Null when there is none, or the broker does not tell.
        pub default: Option<String>,
        pub sensitive: bool,
        pub read_only: bool,
        /// The broker's own description, as plain text.
        pub description: Option<String>,
    }
}

queries! {
    pub struct SettingFilter {
        /// True keeps only settings whose source is not `default`.
        pub changed: Option<bool>,
    }
}

page_schema!(SettingPage, Setting);

/// The topic settings by which a reassignment is throttled.
pub const THROTTLED_REPLICAS: [&str; 2] =
    ["leader.replication.throttled.replicas", "follower.replication.throttled.replicas"];

/// A setting's value as Kafka takes it: "7d" or "512 MiB" becomes a number, and anything else stays.
pub fn exact_value(name: &str, typed: &str) -> String {
    checked_value(name, typed).unwrap_or_else(|_| typed.to_owned())
}

/// Like [`exact_value`], but it refuses an ambiguous comma in a duration or a size. The broker judges the rest.
pub fn checked_value(name: &str, typed: &str) -> Result<String, AmountError> {
    let with_unit: fn(&str) -> Result<i64, AmountError> = match name.rsplit('.').next() {
        Some("ms") => amounts::milliseconds,
        Some("bytes") => amounts::size,
        _ => return Ok(typed.to_owned()),
    };
    match amounts::whole_number(typed).or_else(|_| with_unit(typed)) {
        Ok(number) => Ok(number.to_string()),
        Err(AmountError::AmbiguousComma) => Err(AmountError::AmbiguousComma),
        Err(_) => Ok(typed.to_owned()),
    }
}

/// A broker writes a value back in its own way: `0.5` for `0.50`, `true` for `TRUE`.
pub fn is_same_value(a: &str, b: &str) -> bool {
    let items = |value: &str| value.split(',').map(|item| item.trim().to_lowercase()).collect::<Vec<_>>();
    match (a.parse::<i64>(), b.parse::<i64>()) {
        (Ok(a), Ok(b)) => a == b,
        _ => items(a) == items(b) || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_become_exact_values_only_where_they_are_unambiguous() {
        assert_eq!(exact_value("retention.ms", "7d"), "604800000");
        assert_eq!(exact_value("retention.ms", "1.5 h"), "5400000");
        assert_eq!(exact_value("retention.bytes", "512 MiB"), "536870912");
        assert_eq!(exact_value("retention.bytes", "1 GB"), "1000000000");
        assert_eq!(exact_value("retention.ms", "7 days"), "604800000");
        assert_eq!(exact_value("retention.ms", "10,000"), "10000");
        assert_eq!(checked_value("retention.ms", "1,5h"), Err(AmountError::AmbiguousComma));
        for (name, kept) in [
            ("retention.ms", "-1"),
            ("retention.ms", "1M"),
            ("retention.ms", "9223372036854775807"),
            ("retention.bytes", "1G"),
            ("retention.bytes", "1,5GB"),
            ("cleanup.policy", "1d"),
            ("some.list", "1,000"),
        ] {
            assert_eq!(exact_value(name, kept), kept);
        }
    }

    #[test]
    fn values_are_compared_as_the_broker_reads_them() {
        let same = [
            ("0.50", "0.5"),
            ("TRUE", "true"),
            ("compact, delete", "compact,delete"),
            ("+7", "7"),
            ("1", "1.0"),
        ];
        assert!(same.iter().all(|(a, b)| is_same_value(a, b)));
        assert!(!is_same_value("9223372036854775807", "9223372036854775806"));
    }
}
