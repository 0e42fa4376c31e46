//! `weir quotas`.

use clap::{Args, Subcommand};
use weir_client::principals;
use weir_model::principals::{AppliedLimit, Client, Quota, QuotaChange, QuotaEntity};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::ListFlags;
use crate::exit::Result;
use crate::output::{self, Column};

#[derive(Subcommand)]
pub enum Command {
    /// List the quotas
    List(ListFlags),
    /// Show the quota limits that apply to a client
    Check(Entity),
    /// Set and remove quota limits
    Configure {
        #[command(flatten)]
        entity: Entity,
        /// A limit to set, such as producer_byte_rate=5MiB. Can be repeated
        #[arg(long, value_name = "KEY=VALUE", value_parser = parse_limit)]
        set: Vec<(String, f64)>,
        /// A limit to remove. Can be repeated
        #[arg(long, value_name = "KEY")]
        remove: Vec<String>,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

#[derive(Args)]
pub struct Entity {
    #[arg(long, help = "A name, or '<default>'")]
    user: Option<String>,
    #[arg(long, help = "A name, or '<default>'")]
    client_id: Option<String>,
    #[arg(long, help = "An address, or '<default>'")]
    ip: Option<String>,
}

pub const QUOTA_COLUMNS: &[Column<Quota>] = &[
    ("Quota", |it| it.entity.to_string()),
    ("Limits", |it| Vec::from_iter(it.limits.iter().map(|(key, value)| format!("{key}={value}"))).join(" ")),
];

fn parse_limit(written: &str) -> std::result::Result<(String, f64), String> {
    let (key, value) = written.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_owned(), weir_model::principals::limit(key.trim(), value)?))
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::List(listing) => {
            api.show_list(principals::list_quotas(cluster).page(&listing.query()), QUOTA_COLUMNS)
        }
        Command::Check(Entity { user, client_id, ip }) => {
            let found = api.send(principals::check_quota(cluster, &Client { user, client_id, ip }))?;
            let columns: &[Column<AppliedLimit>] = &[
                ("Limit", |it| it.key.clone()),
                ("Value", |it| it.value.to_string()),
                ("From", |it| it.entity.to_string()),
            ];
            output::notices(&found.notices);
            api.format.show(&found, || api.format.table(&found.limits, columns));
            Ok(())
        }
        Command::Configure { entity: Entity { user, client_id, ip }, set, remove, applying } => {
            let change = QuotaChange {
                entity: QuotaEntity { user, client_id, ip },
                set: Some(set.into_iter().collect()),
                remove: Some(remove),
            };
            applying.submit(api, principals::preview_quota_change(cluster, &change))
        }
    }
}
