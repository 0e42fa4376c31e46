//! ClickHouse's HTTP interface.

use std::sync::Arc;
use std::time::Duration;

use crate::sources::{Fault, Result, TIME_LIMIT};

const WRITE_TIMEOUT: Duration = Duration::from_secs(60);
/// Room for one row of the largest size, with what it decodes to.
const MAX_RESPONSE_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct ClickHouse {
    pub url: String,
    /// It must match `[A-Za-z0-9_]+`.
    pub database: String,
    /// Asked for each request, since certificates and passwords may be replaced.
    pub access: Arc<dyn Fn() -> Arc<ClickHouseAccess> + Send + Sync>,
}

pub struct ClickHouseAccess {
    pub client: reqwest::Client,
    pub username: Option<String>,
    pub password: Option<String>,
}

impl ClickHouse {
    /// Gives RowBinary, which is cut short once it is enough.
    pub(super) async fn select(
        &self,
        sql: &str,
        parameters: &[String],
        is_enough: fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>> {
        let bound =
            parameters.iter().enumerate().map(|(index, value)| (format!("param_p{index}"), value.as_str()));
        let settings = [("readonly", "2"), ("cancel_http_readonly_queries_on_client_close", "1")];
        let query = settings.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(bound);
        // Where nodes share their tables, one that is behind would otherwise answer with a part.
        let sql = format!(
            "{sql} SETTINGS max_execution_time = {}, select_sequential_consistency = 1 FORMAT RowBinary",
            TIME_LIMIT.as_secs()
        );
        self.send(query, sql.into(), TIME_LIMIT + Duration::from_secs(1), is_enough).await
    }

    pub(super) async fn execute(&self, sql: String) -> Result<()> {
        self.send([].into_iter(), sql.into(), WRITE_TIMEOUT, |_| false).await.map(drop)
    }

    /// The answer must mean that the rows are in a part, so the server may not buffer them.
    pub(super) async fn insert(&self, into: &str, row_binary: Vec<u8>) -> Result<()> {
        let sql = format!("INSERT INTO {into} SETTINGS async_insert = 0 FORMAT RowBinary");
        self.send([("query".to_owned(), sql.as_str())].into_iter(), row_binary, WRITE_TIMEOUT, |_| false)
            .await
            .map(drop)
    }

    async fn send(
        &self,
        query: impl Iterator<Item = (String, &str)>,
        body: Vec<u8>,
        timeout: Duration,
        is_enough: fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>> {
        let mut url = reqwest::Url::parse(&self.url)
            .map_err(|cause| Fault::Failed(format!("ClickHouse's address is no URL: {cause}")))?;
        // With the headers sent before the end, a query that fails half way would still be answered 200.
        let at_the_end = [("wait_end_of_query", "1"), ("send_progress_in_http_headers", "0")];
        url.query_pairs_mut().extend_pairs(at_the_end).extend_pairs(query);
        let access = (self.access)();
        let mut request = access.client.post(url).timeout(timeout).body(body);
        if access.username.is_some() || access.password.is_some() {
            request =
                request.basic_auth(access.username.as_deref().unwrap_or("default"), access.password.as_ref());
        }
        let mut response = request.send().await?;
        let mut answer = Vec::new();
        while let Some(chunk) =
            response.chunk().await?.filter(|_| answer.len() < MAX_RESPONSE_BYTES && !is_enough(&answer))
        {
            answer.extend_from_slice(&chunk);
        }
        if response.status().is_success() && !response.headers().contains_key("X-ClickHouse-Exception-Code") {
            return Ok(answer);
        }
        let said = String::from_utf8_lossy(&answer);
        Err(match said.strip_prefix("Code: ").and_then(|rest| rest.split('.').next()) {
            Some("60") => Fault::Absent,
            Some("395") => Fault::Gone,
            Some("159") => Fault::TimedOut,
            Some("243") => Fault::Full,
            Some(_) => {
                Fault::Failed(format!("ClickHouse refused: {:.300}", said.lines().next().unwrap_or_default()))
            }
            None => Fault::Failed(format!("ClickHouse answered {}", response.status())),
        })
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::Failed(format!("ClickHouse does not answer: {}", causes.last().unwrap_or(&error)))
    }
}
