//! The reference cluster and the tenfold one, on real Kafka.

use weir_tests::{Kafka, Weir, output_of, rig};

/// Kafka's own pace of housekeeping, since the tests' would keep 10,000 logs busy, and ACLs that bar nobody.
const SETTINGS: [&str; 6] = [
    "log.index.size.max.bytes=4096",
    "log.retention.check.interval.ms=300000",
    "log.cleaner.backoff.ms=15000",
    "broker.session.timeout.ms=60000",
    "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users=User:ANONYMOUS",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub name: &'static str,
    pub times: i64,
    pub page_target_ms: f64,
    pub memory_target_mib: f64,
}

impl Size {
    pub const ALL: [Self; 2] = [
        Self { name: "reference", times: 1, page_target_ms: 50.0, memory_target_mib: 50.0 },
        Self { name: "tenfold", times: 10, page_target_ms: 100.0, memory_target_mib: 150.0 },
    ];

    /// Those named on the command line, or else both.
    pub fn asked_for() -> Vec<Self> {
        let is_named = |size: &Self| std::env::args().any(|argument| argument == size.name);
        let is_any_named = Self::ALL.iter().any(is_named);
        Self::ALL.into_iter().filter(|size| !is_any_named || is_named(size)).collect()
    }

    pub fn build(self) -> Kafka {
        let settings = SETTINGS.iter().flat_map(|setting| ["--set", setting]);
        let options = Vec::from_iter(["--nodes", "3", "--optimised", "--proxy"].into_iter().chain(settings));
        let kafka = Kafka::start(Kafka::NEWEST, &options);
        let times = self.times.to_string();
        output_of(&mut rig(&[
            "seed-reference",
            "--bootstrap",
            &kafka.bootstrap,
            "--times",
            &times,
            "--acls",
        ]));
        kafka
    }

    /// A Weir that has seen all of it.
    pub fn watch(self, bootstrap: &str, sample_interval: &str) -> Weir {
        let weir = Weir::start(&["--bootstrap", bootstrap, "--sample-interval", sample_interval]).sampled();
        let cluster = weir.json("");
        assert_eq!(
            ["topic_count", "partition_count", "group_count"].map(|count| cluster[count]["value"].as_i64()),
            [208, 3079, 311].map(|count| Some(count * self.times))
        );
        weir
    }
}
