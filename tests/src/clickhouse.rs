//! ClickHouse: a server that `WEIR_TEST_CLICKHOUSE_URL` names, or its engine behind the rig's adaptor.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::Rig;

pub struct ClickHouse {
    pub url: String,
    rig: Option<Rig>,
}

impl ClickHouse {
    pub fn given_or_embedded() -> Self {
        std::env::var("WEIR_TEST_CLICKHOUSE_URL")
            .map_or_else(|_| Self::embedded(), |url| Self { url, rig: None })
    }

    pub fn embedded() -> Self {
        let rig = Rig::start(&["clickhouse"]);
        Self { url: rig.ready["url"].as_str().unwrap().to_owned(), rig: Some(rig) }
    }

    /// Only the embedded one can be told to.
    pub fn fail(&self, how: Option<&str>) {
        self.rig.as_ref().unwrap().ask("fail", json!({"how": how}));
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> Vec<u8> {
        self.post("", sql.as_bytes())
    }

    /// `query` is the URL's, with its question mark.
    #[track_caller]
    pub fn post(&self, query: &str, body: &[u8]) -> Vec<u8> {
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        agent
            .post(format!("{}/{query}", self.url))
            .send(body)
            .unwrap()
            .into_body()
            .into_with_config()
            .read_to_vec()
            .unwrap()
    }

    /// Gives the settings by which Weir reaches it.
    pub fn new_database(&self) -> Value {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let database = format!("weir_test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        self.query(&format!("CREATE DATABASE {database}"));
        json!({"url": self.url, "database": database})
    }
}
