use clap::Subcommand;
use serde_json::json;
use weir_model::brokers::Broker;
use weir_model::changes::topics::ConfigChange;
use weir_model::placement::Replica;

use super::api::Api;
use super::changes::Consent;
use super::gates::Patience;
use super::output::{count, known, size};
use super::settings::{Edits, show_settings};
use super::{Listing, Result};

#[derive(Subcommand)]
pub enum Command {
    /// List the brokers
    List(Listing),
    /// List a broker's replicas, the largest first
    Replicas { id: i32 },
    /// List a broker's settings that are not Kafka's defaults
    Settings { id: i32 },
    /// Wait until a broker is safe to stop
    Wait {
        id: i32,
        #[command(flatten)]
        patience: Patience,
    },
    /// Change settings at run time
    Configure {
        /// [default: all brokers]
        id: Option<i32>,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        consent: Consent,
    },
    /// Give partitions back to their preferred leaders
    Elect {
        /// Only those that prefer this broker
        id: Option<i32>,
        /// Only those of this topic
        #[arg(long)]
        topic: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Forget a broker that is down and holds nothing
    Forget {
        id: i32,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List(listing) => api.show_list::<Broker>(
            "~/brokers",
            &listing.query(),
            &[
                ("Broker", |it| it.id.to_string()),
                ("Status", |it| if it.reachable { "reached" } else { "not reached" }.into()),
                ("Host", |it| known(it.host.as_ref())),
                ("Rack", |it| known(it.rack.as_ref())),
                ("Leads", |it| count(&it.partitions_led)),
                ("Replicas", |it| count(&it.replicas)),
                ("Disk used", |it| size(&it.disk_used)),
            ],
        ),
        Command::Replicas { id } => api.show_list::<Replica>(
            &format!("~/brokers/{id}/replicas"),
            &[],
            &[
                ("Partition", |it| format!("{}-{}", it.topic, it.partition)),
                ("Size", |it| size(&it.size)),
                ("Role", |it| {
                    if it.leads {
                        "leads"
                    } else if it.in_sync {
                        "in sync"
                    } else {
                        "out of sync"
                    }
                    .into()
                }),
            ],
        ),
        Command::Settings { id } => show_settings(api, &format!("~/brokers/{id}/config")),
        Command::Wait { id, patience } => patience.wait(api, &format!("~/brokers/{id}/gate"), &[]),
        Command::Configure { id, edits, consent } => {
            let path =
                id.map_or("~/broker-config-changes".into(), |id| format!("~/brokers/{id}/config-changes"));
            consent.submit(api, &path, &ConfigChange::from(edits))
        }
        Command::Elect { id, topic, consent } => {
            consent.submit(api, "~/leader-elections", &json!({"broker": id, "topic": topic}))
        }
        Command::Forget { id, consent } => {
            consent.submit(api, &format!("~/brokers/{id}/removals"), &json!({}))
        }
    }
}
