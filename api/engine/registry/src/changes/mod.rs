//! The changes to a schema registry, and what they have in common.

mod compatibility;
mod deletion;
mod registration;

use serde::{Deserialize, Serialize};
use weir_base::opaque::short_digest;
use weir_base::wording::quoted;
use weir_changes::{Context, Destination, Findings, OperationKinds, Sent};

use self::compatibility::ChangeCompatibility;
use self::deletion::DeleteSchema;
use self::registration::RegisterSchema;
use crate::client::{RegistryClient, SubjectClient};

const DESTINATION: Destination = Destination::Service("the schema registry");
const NOTHING_TO_DO: &str = "nothing_to_do";

pub fn add_operations(kinds: &mut OperationKinds) {
    kinds.add::<RegisterSchema>();
    kinds.add::<ChangeCompatibility>();
    kinds.add::<DeleteSchema>();
}

/// A digest of the registry's URL, so that a change is not applied to another registry that has taken its place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RegistryAddress(String);

impl RegistryAddress {
    fn of(client: &RegistryClient) -> Self {
        Self(short_digest(client.registry.url()))
    }

    fn fact(&self) -> (String, String) {
        ("the digest of the registry's URL".to_owned(), self.0.clone())
    }
}

fn subject_client(context: &Context, name: &str) -> weir_base::Result<SubjectClient> {
    Ok(RegistryClient::of(&context.cluster)?.subject(name)?)
}

/// For a step that could not be sent, as when the registry has been taken out of the cluster's connection.
fn unsent(error: weir_base::Error) -> Sent {
    Sent::Refused(error.detail)
}

/// In the mode IMPORT a registry takes only versions that bring their own ids, and allows everything else.
pub(crate) fn check_mode(
    client: &RegistryClient,
    mode: Option<String>,
    is_registration: bool,
    findings: &mut Findings,
) {
    let forbids = |mode: &String| mode.starts_with("READONLY") || (is_registration && mode == "IMPORT");
    let Some(mode) = mode.filter(forbids) else { return };
    let mode = quoted(&mode);
    if client.registry.is_apicurio() {
        let message = format!(
            "The registry is in {mode} mode. Apicurio does not enforce the mode, so the change would still \
             be made."
        );
        findings.note("registry_mode", message);
    } else {
        findings.block(
            "registry_mode",
            format!(
                "The registry or this subject is in {mode} mode, so the registry would refuse the change."
            ),
        );
    }
}
