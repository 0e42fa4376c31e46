//! Scrapes each broker in a task of its own, so that a slow endpoint delays nothing else.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use reqwest::Method;
use weir_base::tasks::AbortOnDrop;
use weir_base::time::{between, now_ms};
use weir_base::wording::quoted;
use weir_cluster::clusters::Cluster;
use weir_cluster::connections::ServiceConnection;
use weir_protocol::BrokerId;

use super::load::BrokerLoad;
use super::names::{self, Reading};

/// With the usual rules, the JMX exporter takes seconds even on an empty broker.
const SCRAPE_TIMEOUT: Duration = Duration::from_secs(30);
/// A scrape costs the broker processor time, so a slow endpoint is asked less often.
const INTERVAL_IN_SCRAPE_TIMES: u32 = 5;
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const MAX_INTERVAL: Duration = Duration::from_mins(1);
const MAX_AGE: Duration = Duration::from_mins(2);

/// Where the brokers of a cluster in weir.yaml have their metrics.
#[derive(Clone)]
pub struct MetricEndpoints {
    /// A URL, in which `{host}` and `{id}` stand for a broker's.
    pub template: String,
    pub connection: ServiceConnection,
}

impl MetricEndpoints {
    pub fn url_of(template: &str, id: BrokerId, host: &str) -> String {
        let host = if host.parse::<Ipv6Addr>().is_ok() { &format!("[{host}]") } else { host };
        template.trim().replace("{id}", &id.to_string()).replace("{host}", host)
    }

    /// The error is a sentence fragment.
    async fn scrape(&self, id: BrokerId, host: &str) -> Result<Reading, String> {
        // A broker says what its host is, and must not be able to name another path or login with that.
        if host.parse::<Ipv6Addr>().is_err()
            && !host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
        {
            return Err(format!("its host, {}, can't be part of a URL", quoted(host)));
        }
        let url = Self::url_of(&self.template, id, host);
        let connection = self.connection.for_server(&url);
        let request = connection
            .request(Method::GET, &url)
            .header("Accept", "text/plain;version=0.0.4")
            .timeout(SCRAPE_TIMEOUT);
        let answer =
            connection.send_large(request).await.map_err(|cause| format!("{url} did not answer: {cause}"))?;
        if !answer.status().is_success() {
            return Err(format!("{url} answered with {}", answer.status()));
        }
        let parsing =
            tokio::task::spawn_blocking(move || names::read(&String::from_utf8_lossy(answer.body())));
        parsing
            .await
            .unwrap_or_else(|fault| Err(fault.to_string()))
            .map_err(|cause| format!("{url} can't be used, because {cause}"))
    }
}

pub(crate) struct ScrapedBrokers {
    pub endpoints: Option<MetricEndpoints>,
    pub(super) latest: RwLock<BTreeMap<BrokerId, LatestScrape>>,
}

/// The error is a sentence fragment.
pub(super) struct LatestScrape(Result<Arc<BrokerLoad>, String>);

impl LatestScrape {
    pub fn current(&self) -> Result<&Arc<BrokerLoad>, &str> {
        let load = self.0.as_ref().map_err(String::as_str)?;
        Some(load).filter(|load| between(load.at, now_ms()) <= MAX_AGE).ok_or("the last scrape is too old")
    }
}

impl ScrapedBrokers {
    pub fn new(endpoints: Option<MetricEndpoints>) -> Self {
        Self { endpoints, latest: RwLock::default() }
    }

    pub fn of(cluster: &Cluster) -> &Self {
        cluster.state()
    }
}

/// Keeps one task running for each broker of the sample whose host is known.
pub(crate) async fn run_scraping(cluster: Arc<Cluster>) {
    let Some(endpoints) = &ScrapedBrokers::of(&cluster).endpoints else { return };
    let mut samples = cluster.sampled.subscribe();
    let mut tasks = BTreeMap::<(BrokerId, String), AbortOnDrop>::new();
    samples.mark_changed();
    while samples.changed().await.is_ok() {
        let Some(sample) = cluster.latest_sample() else { continue };
        let targets = Vec::from_iter(
            sample.brokers.iter().filter_map(|it| Some((it.id, it.address.as_ref()?.host.to_string()))),
        );
        tasks.retain(|target, _| targets.contains(target));
        ScrapedBrokers::of(&cluster)
            .latest
            .write()
            .retain(|id, _| targets.iter().any(|(target, _)| target == id));
        for (index, target) in targets.iter().enumerate() {
            // They are spread over the interval, so that their answers are not all in memory at once.
            let delay = cluster.sample_interval.min(MAX_INTERVAL) * index as u32 / targets.len() as u32;
            tasks.entry(target.clone()).or_insert_with(|| {
                AbortOnDrop(
                    tokio::spawn(scrape_broker(cluster.clone(), endpoints.clone(), target.clone(), delay))
                        .abort_handle(),
                )
            });
        }
    }
}

async fn scrape_broker(
    cluster: Arc<Cluster>,
    endpoints: MetricEndpoints,
    (id, host): (BrokerId, String),
    delay: Duration,
) {
    tokio::time::sleep(delay).await;
    let mut before = None::<Arc<BrokerLoad>>;
    loop {
        let started = Instant::now();
        // An endpoint reads its counters before it has written them out.
        let at = now_ms();
        let load = endpoints
            .scrape(id, &host)
            .await
            .map(|reading| Arc::new(BrokerLoad::new(before.as_deref(), reading, at)));
        before = load.clone().ok();
        ScrapedBrokers::of(&cluster).latest.write().insert(id, LatestScrape(load));
        let interval = cluster
            .sample_interval
            .max(started.elapsed() * INTERVAL_IN_SCRAPE_TIMES)
            .clamp(MIN_INTERVAL, MAX_INTERVAL);
        tokio::time::sleep_until((started + interval).into()).await;
    }
}
