//! `weir principals`.

use std::io::{IsTerminal, Read};

use clap::{Args, Subcommand};
use weir_client::principals;
use weir_model::principals::{CredentialChange, Principal, ScramMechanism};
use weir_model::{Open, Secret};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::ListFlags;
use crate::exit::{Exit, Result};
use crate::output::{self, known};
use crate::quotas::QUOTA_COLUMNS;

#[derive(Subcommand)]
pub enum Command {
    /// List every principal that has a credential or is named in a quota or an ACL
    List(ListFlags),
    /// Show a principal's credentials, quotas and ACLs
    Show { principal: String },
    /// Create a SCRAM user or change its password. The password is read from the first line of standard input
    SetPassword(Credential),
    /// Delete a user's SCRAM credentials
    DeleteCredentials(Credential),
}

#[derive(Args)]
pub struct Credential {
    user: String,
    /// The SCRAM mechanism [default: those that the user has, or SCRAM-SHA-512]
    #[arg(long, value_parser = |word: &str| ScramMechanism::parse(&word.to_uppercase()).ok_or("give SCRAM-SHA-256 or SCRAM-SHA-512"))]
    mechanism: Option<ScramMechanism>,
    #[command(flatten)]
    applying: ApplyFlags,
}

fn mechanisms(credentials: Option<&[Open<ScramMechanism>]>) -> String {
    known(credentials.map(|all| Vec::from_iter(all.iter().map(|it| it.as_str())).join(" ")))
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List(listing) => api.show_list::<Principal>(
            principals::list_principals(api.cluster()?).page(&listing.query()),
            &[
                ("Principal", |it| it.name.clone()),
                ("Credentials", |it| mechanisms(it.credentials.as_deref())),
                ("Quotas", |it| known(it.quota_count)),
                ("ACLs", |it| known(it.acl_count)),
            ],
        ),
        Command::Show { principal } => show(api, &principal),
        Command::SetPassword(credential) => credential.submit(api, Some(Secret(piped_password()?))),
        Command::DeleteCredentials(credential) => credential.submit(api, None),
    }
}

impl Credential {
    /// Without a password, the credentials are deleted.
    fn submit(self, api: &Api, password: Option<Secret>) -> Result {
        let change = CredentialChange {
            user: self.user.strip_prefix("User:").unwrap_or(&self.user).to_owned(),
            mechanism: self.mechanism,
            delete: Some(password.is_none()),
            password,
        };
        self.applying.submit(api, principals::preview_credential_change(api.cluster()?, &change))
    }
}

/// As an argument, the password would be in the shell's history and the list of processes.
fn piped_password() -> Result<String> {
    let mut input = std::io::stdin();
    let mut bytes = Vec::new();
    if !input.is_terminal() {
        input
            .read_to_end(&mut bytes)
            .map_err(|error| Exit::Invalid.because(format!("the password can't be read: {error}")))?;
    }
    let text = weir_model::text::of_file(&bytes)
        .map_err(|cause| Exit::Invalid.because(format!("the password can't be read: {cause}")))?;
    text.lines().next().map(str::to_owned).ok_or_else(|| {
        Exit::Invalid.because(
            "pipe the password to standard input, for example: weir principals set-password billing --yes \
             < password.txt",
        )
    })
}

fn show(api: &Api, principal: &str) -> Result {
    let found = api.send(principals::find_principal(api.cluster()?, principal))?;
    output::notices(&found.notices);
    api.format.show(&found, || {
        let quotas = api.format.table(found.quotas.as_deref().unwrap_or_default(), QUOTA_COLUMNS);
        let acls =
            api.format.table(found.acls.as_deref().unwrap_or_default(), &[("ACL", ToString::to_string)]);
        format!("Credentials: {}\n\n{quotas}\n\n{acls}", mechanisms(found.credentials.as_deref()))
    });
    Ok(())
}
