//! Tries a Connect cluster that has just been saved, so that a mistake shows at once.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;
use weir_base::wording::quoted;
use weir_cluster::connections::ServiceConfig;
use weir_model::Notice;

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

/// Returns what is wrong, if anything is. `kafka_id` is the id of the Kafka cluster that it was saved in.
pub(super) async fn probe(config: &ServiceConfig, kafka_id: Option<&str>) -> Option<Notice> {
    let connection = match config.connection() {
        Ok(connection) => connection,
        Err(cause) => return Some(cannot_be_reached(&cause)),
    };
    let request = connection.request(Method::GET, &format!("{}/", connection.url()));
    let request = request.header("Accept", "application/json").timeout(PROBE_TIMEOUT);
    match connection.send(request).await {
        Ok(answer) => problem_in(answer.status().as_u16(), answer.body(), kafka_id),
        Err(cause) => Some(cannot_be_reached(&cause.to_string())),
    }
}

fn cannot_be_reached(cause: &str) -> Notice {
    Notice::new("connect_unreachable", format!("The Connect cluster can't be reached ({cause})."))
}

fn problem_in(status: u16, body: &[u8], kafka_id: Option<&str>) -> Option<Notice> {
    let answer = serde_json::from_slice::<Value>(body).unwrap_or_default();
    match (status, answer["kafka_cluster_id"].as_str()) {
        (200, Some(kafka_cluster_id)) => {
            let kafka_id = kafka_id.filter(|id| *id != kafka_cluster_id)?;
            Some(Notice::new(
                "connect_of_another_cluster",
                format!(
                    "Its workers use the Kafka cluster with the id {}, and this one has the id {}. So its connectors' \
                     topics, groups and lag are not shown.",
                    quoted(kafka_cluster_id),
                    quoted(kafka_id)
                ),
            ))
        }
        (401 | 403, _) => Some(Notice::new(
            "connect_login_refused",
            format!("The Connect cluster refused Weir's credentials (HTTP {status})."),
        )),
        (500.., _) => Some(cannot_be_reached(&format!("it answered HTTP {status}"))),
        _ => Some(Notice::new(
            "not_a_connect_worker",
            format!(
                "The server at this URL answered HTTP {status}, and is not a Kafka Connect worker. Give the \
                 root URL of a worker's REST API, which is on port 8083 by default."
            ),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_worker_of_this_kafka_cluster_gets_no_notice() {
        let worker = r#"{"version":"4.3.1","commit":"a1","kafka_cluster_id":"ours"}"#;
        for (status, body, kafka_id, expected) in [
            (200, worker, Some("ours"), None),
            (200, worker, None, None),
            (200, worker, Some("other"), Some("connect_of_another_cluster")),
            (401, "User cannot access the resource.", None, Some("connect_login_refused")),
            (502, "<html>", None, Some("connect_unreachable")),
            (200, "{}", None, Some("not_a_connect_worker")),
            (200, r#"["a-connector"]"#, Some("ours"), Some("not_a_connect_worker")),
            (404, "<html>", None, Some("not_a_connect_worker")),
        ] {
            let code = problem_in(status, body.as_bytes(), kafka_id).map(|notice| notice.code);
            assert_eq!(code.as_deref(), expected, "{status} {body}");
        }
    }
}
