//! Kafka's SCRAM users, and quotas.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use clap::{Args, Subcommand};
use serde_json::json;
use weir_model::names::to_segment;
use weir_model::principals::{
    AppliedLimit, Principal, PrincipalDetail, Quota, QuotaCheck, QuotaEntity, ScramMechanism,
};

use super::api::Api;
use super::changes::Consent;
use super::output::{Column, known};
use super::{Exit, Listing, Result};

#[derive(Subcommand)]
pub enum Command {
    /// List everyone whom a credential, a quota or an ACL names
    List(Listing),
    /// Show a principal's credentials, quotas and ACLs
    Show { principal: String },
    /// Create a SCRAM user or change its password, which is the first line of standard input
    SetPassword(Credential),
    /// Delete a user's SCRAM credentials
    DeleteCredentials(Credential),
}

#[derive(Args)]
pub struct Credential {
    user: String,
    /// [default: those that the user has, or SCRAM-SHA-512]
    #[arg(long, value_parser = |word: &str| ScramMechanism::parse(&word.to_uppercase()).ok_or("give SCRAM-SHA-256 or SCRAM-SHA-512"))]
    mechanism: Option<ScramMechanism>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Subcommand)]
pub enum QuotaCommand {
    /// List the quotas
    List(Listing),
    /// Show the limits that hold for a client
    Check(Entity),
    /// Set and remove limits
    Configure {
        #[command(flatten)]
        entity: Entity,
        /// It may be repeated, as in producer_byte_rate=5MiB
        #[arg(long, value_name = "KEY=VALUE", value_parser = limit)]
        set: Vec<(String, f64)>,
        /// It may be repeated
        #[arg(long, value_name = "KEY")]
        remove: Vec<String>,
        #[command(flatten)]
        consent: Consent,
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

const QUOTA_COLUMNS: &[Column<Quota>] = &[
    ("Quota", |it| it.entity.to_string()),
    ("Limits", |it| Vec::from_iter(it.limits.iter().map(|(key, value)| format!("{key}={value}"))).join(" ")),
];

fn limit(written: &str) -> std::result::Result<(String, f64), String> {
    let (key, value) = written.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), weir_model::principals::limit(key.trim(), value)?))
}

fn mechanisms(credentials: Option<&Vec<ScramMechanism>>) -> String {
    known(credentials.map(|all| Vec::from_iter(all.iter().map(|it| it.as_str())).join(" ")))
}

pub fn run(command: Command, api: &Api) -> Result {
    let (Credential { user, mechanism, consent }, password) = match command {
        Command::List(listing) => {
            return api.show_list::<Principal>(
                "~/principals",
                &listing.query(),
                &[
                    ("Principal", |it| it.name.clone()),
                    ("Credentials", |it| mechanisms(it.credentials.as_ref())),
                    ("Quotas", |it| known(it.quota_count)),
                    ("ACLs", |it| known(it.acl_count)),
                ],
            );
        }
        Command::Show { principal } => return show(api, &principal),
        Command::SetPassword(credential) => (credential, Some(piped_password()?)),
        Command::DeleteCredentials(credential) => (credential, None),
    };
    let user = user.strip_prefix("User:").unwrap_or(&user);
    consent.submit(
        api,
        "~/credential-changes",
        &json!({"user": user, "mechanism": mechanism, "delete": password.is_none(), "password": password}),
    )
}

/// As an argument it would be in the shell's history and the list of processes.
fn piped_password() -> Result<String> {
    let (mut input, mut bytes) = (std::io::stdin(), Vec::new());
    if !input.is_terminal() {
        std::io::Read::read_to_end(&mut input, &mut bytes)
            .map_err(|error| Exit::Invalid.because(format!("the password can't be read: {error}")))?;
    }
    let text = weir_model::text::of_file(&bytes)
        .map_err(|cause| Exit::Invalid.because(format!("the password can't be read: {cause}")))?;
    text.lines().next().map(str::to_owned).ok_or_else(|| {
        Exit::Invalid
            .because("pipe the password in, as in: weir principals set-password billing --yes < password.txt")
    })
}

fn show(api: &Api, principal: &str) -> Result {
    let found: PrincipalDetail = api.get(&format!("~/principals/{}", to_segment(principal)), &[])?;
    super::output::notices(&found.notices);
    api.format.show(&found, || {
        let quotas = api.format.table(found.quotas.as_deref().unwrap_or_default(), QUOTA_COLUMNS);
        let acls =
            api.format.table(found.acls.as_deref().unwrap_or_default(), &[("ACL", ToString::to_string)]);
        format!("Credentials: {}\n\n{quotas}\n\n{acls}", mechanisms(found.credentials.as_ref()))
    });
    Ok(())
}

pub fn run_quotas(command: QuotaCommand, api: &Api) -> Result {
    match command {
        QuotaCommand::List(listing) => api.show_list("~/quotas", &listing.query(), QUOTA_COLUMNS),
        QuotaCommand::Check(Entity { user, client_id, ip }) => {
            let found: QuotaCheck =
                api.get("~/quota-check", &[("user", user), ("client_id", client_id), ("ip", ip)])?;
            let columns: &[Column<AppliedLimit>] = &[
                ("Limit", |it| it.key.clone()),
                ("Value", |it| it.value.to_string()),
                ("From", |it| it.entity.to_string()),
            ];
            super::output::notices(&found.notices);
            api.format.show(&found, || api.format.table(&found.limits, columns));
            Ok(())
        }
        QuotaCommand::Configure { entity: Entity { user, client_id, ip }, set, remove, consent } => {
            let entity = QuotaEntity { user, client_id, ip };
            let body = json!({"entity": entity, "set": BTreeMap::from_iter(set), "remove": remove});
            consent.submit(api, "~/quota-changes", &body)
        }
    }
}
