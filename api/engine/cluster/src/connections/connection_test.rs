//! Tests a connection step by step: DNS, TCP, TLS, SASL, and the brokers' advertised addresses.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use weir_base::wording::{counted, listed, sentence};
use weir_model::Notice;
use weir_model::connections::{ConnectionTest, TestOutcome, TestStep, TestStepName};
use weir_protocol::{Address, Budget, Client, Error, Fault};

use super::ConnectionConfig;
use super::features::features;

const STEP_TIMEOUT: Duration = Duration::from_secs(6);

pub(crate) async fn run_connection_test(
    config: &ConnectionConfig,
    notices: Vec<Notice>,
) -> Result<ConnectionTest, String> {
    use TestStepName::*;
    let (found, unknown) = resolve_hosts(config.addresses()).await;
    let client = Client::new(&found, config.security()?.fixed(), Arc::new(|_, _, _| {}));
    let mut test = ConnectionTest {
        passed: false,
        steps: Vec::new(),
        kafka_id: None,
        principal: None,
        features: Vec::new(),
        notices,
    };
    let unknown = (!unknown.is_empty()).then(|| format!("No address is known for {}.", listed(unknown)));
    let credentials = config.login.as_ref().and_then(|login| match (&login.aws, &login.kerberos) {
        (Some(_), _) => Some("Weir obtained AWS credentials."),
        (_, Some(_)) => Some("Weir obtained a Kerberos ticket for the broker."),
        _ => None,
    });
    let mut reached = String::new();
    let mut has_shown_credentials = true;
    let failure;
    if found.is_empty() {
        failure = unknown.clone().map(|detail| (Name, detail));
    } else {
        match client.metadata_of(&[], &Budget::new(STEP_TIMEOUT)).await {
            Err(cause) => {
                has_shown_credentials =
                    matches!(&cause, Error::Link { fault, .. } if matches!(**fault, Fault::Login(_)));
                failure = Some((failed_step(&cause, credentials.is_some()), sentence(cause)));
            }
            Ok(metadata) => {
                let budget = Budget::new(STEP_TIMEOUT);
                let probes = client.probe_brokers(&budget).await;
                let unreachable = Vec::from_iter(probes.values().filter_map(|probe| probe.as_ref().err()));
                failure =
                    (!unreachable.is_empty()).then(|| (AdvertisedAddresses, sentence(listed(unreachable))));
                reached = format!(
                    "Reached {}: {}.",
                    counted(metadata.brokers.len(), "broker"),
                    listed(metadata.brokers.iter().map(|broker| &broker.address))
                );
                test.kafka_id = metadata.cluster_id;
                // MSK judges by IAM policies, and its principal for Weir is not known here.
                let is_aws = config.login.as_ref().is_some_and(|login| login.aws.is_some());
                test.principal = (!is_aws).then(|| client.principal());
                test.features =
                    features(&client, probes.into_values().flatten().collect(), &budget.step(STEP_TIMEOUT))
                        .await;
            }
        }
    }
    let success_details = [
        (Name, Some(unknown.unwrap_or_else(|| "Every host name resolves to an address.".into()))),
        (Connection, Some("The port accepted a connection.".into())),
        (Tls, config.tls.as_ref().map(|_| "The connection is encrypted.".into())),
        (Credentials, credentials.map(str::to_owned)),
        (Login, config.login.as_ref().map(|login| format!("Logged in by {}.", login.mechanism))),
        (AdvertisedAddresses, Some(reached)),
    ];
    let steps = success_details.into_iter().filter(|(name, passed)| *name != Credentials || passed.is_some());
    let steps = steps.map(|(name, passed)| {
        let (outcome, detail) = match (&failure, passed) {
            (Some((Login, _)), _) if name == Credentials && !has_shown_credentials => {
                (TestOutcome::Skipped, "The login failed before the broker checked the credentials.".into())
            }
            (Some((failed, detail)), _) if *failed == name => (TestOutcome::Failed, detail.clone()),
            (Some((failed, _)), _) if *failed < name => {
                (TestOutcome::Skipped, "An earlier step failed.".into())
            }
            (_, Some(detail)) => (TestOutcome::Passed, detail),
            (_, None) => (TestOutcome::Skipped, "This step is not configured.".into()),
        };
        TestStep { name, outcome, detail }
    });
    Ok(ConnectionTest { passed: failure.is_none(), steps: steps.collect(), ..test })
}

async fn resolve_hosts(addresses: Vec<Address>) -> (Vec<Address>, Vec<String>) {
    let lookups = addresses.iter().map(|address| {
        tokio::time::timeout(STEP_TIMEOUT, tokio::net::lookup_host((address.host.as_str(), address.port)))
    });
    let known: Vec<_> = join_all(lookups).await.into_iter().map(|found| matches!(found, Ok(Ok(_)))).collect();
    let (found, unknown): (Vec<_>, Vec<_>) =
        addresses.into_iter().zip(known).partition(|(_, is_known)| *is_known);
    (
        found.into_iter().map(|(address, _)| address).collect(),
        unknown.into_iter().map(|(address, _)| address.host).collect(),
    )
}

fn failed_step(cause: &Error, has_credentials_step: bool) -> TestStepName {
    let Error::Link { fault, .. } = cause else { return TestStepName::Connection };
    match **fault {
        Fault::Tls | Fault::TlsFailed(_) => TestStepName::Tls,
        Fault::Credentials(_) | Fault::SlowCredentials if has_credentials_step => TestStepName::Credentials,
        Fault::Credentials(_)
        | Fault::SlowCredentials
        | Fault::Mechanism(_)
        | Fault::Login(_)
        | Fault::SlowLogin
        | Fault::ClosedInLogin
        | Fault::ClosedAfterHandshake => TestStepName::Login,
        _ => TestStepName::Connection,
    }
}
