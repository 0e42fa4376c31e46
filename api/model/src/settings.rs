//! The settings of topics and brokers.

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
        pub source: SettingSource,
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
    let units: &[(&str, i64)] = match name.rsplit('.').next() {
        Some("ms") => &[
            ("ms", 1),
            ("s", 1000),
            ("m", 60_000),
            ("min", 60_000),
            ("h", 3_600_000),
            ("d", 86_400_000),
            ("w", 604_800_000),
        ],
        Some("bytes") => &[("b", 1), ("kib", 1 << 10), ("mib", 1 << 20), ("gib", 1 << 30), ("tib", 1 << 40)],
        _ => &[],
    };
    let scaled = || {
        let (number, unit) = typed.split_at(typed.find(char::is_alphabetic)?);
        let (_, size) = units.iter().find(|(known, _)| known.eq_ignore_ascii_case(unit) && unit != "M")?;
        let exact = number.trim().parse::<f64>().ok()? * *size as f64;
        (0.0..9e15).contains(&exact).then(|| format!("{exact:.0}"))
    };
    scaled().unwrap_or_else(|| typed.to_owned())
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
        for (name, kept) in [
            ("retention.ms", "-1"),
            ("retention.ms", "1M"),
            ("retention.ms", "9223372036854775807"),
            ("retention.bytes", "1 GB"),
            ("cleanup.policy", "1d"),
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
