//! `weir clusters`.

use clap::Subcommand;
use weir_client::clusters;
use weir_model::clusters::Cluster;
use weir_model::promises::Concern;

use crate::api::Api;
use crate::exit::Result;
use crate::gates::WaitFlags;
use crate::output::{count, size};

#[derive(Subcommand)]
pub enum Command {
    /// List the clusters, with their health
    List,
    /// List what needs attention in a cluster, worst first
    Show,
    /// Wait until a cluster is healthy
    Wait(WaitFlags),
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List => api.show_list::<Cluster>(
            clusters::list_clusters(),
            &[
                ("Cluster", |it| it.name.clone()),
                ("Brokers' health", |it| it.health.status.as_str().into()),
                ("Needs attention", |it| match (it.attention.severity, &it.attention.title) {
                    (Some(severity), Some(title)) => format!("{}: {title}", severity.as_str()),
                    _ => "-".into(),
                }),
                ("Brokers", |it| {
                    format!("{}/{}", count(&it.reachable_broker_count), count(&it.broker_count))
                }),
                ("Topics", |it| count(&it.topic_count)),
                ("Groups", |it| count(&it.group_count)),
                ("Size", |it| size(&it.size)),
            ],
        ),
        Command::Show => api.show_list::<Concern>(
            clusters::list_concerns(api.cluster()?),
            &[
                ("Severity", |it| it.severity.as_str().into()),
                ("What", |it| it.title.clone()),
                ("Detail", |it| it.detail.clone()),
            ],
        ),
        Command::Wait(waiting) => {
            let cluster = api.cluster()?;
            waiting.wait(api, |wait| clusters::wait_for_health(cluster, wait))
        }
    }
}
