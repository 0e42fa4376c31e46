//! Tries a route step by step.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use weir_model::Notice;
use weir_model::connections::{ConnectionTest, TestOutcome, TestStep, TestStepName};
use weir_protocol::{Address, Budget, Client, Error, Fault};

use super::Route;
use super::features::features;
use crate::wording::{counted, listed, sentence};

const PATIENCE: Duration = Duration::from_secs(6);

pub(crate) async fn try_out(route: &Route, notices: Vec<Notice>) -> Result<ConnectionTest, String> {
    use TestStepName::*;
    let (found, unknown) = look_up(route.addresses()).await;
    let client = Client::new(&found, route.security()?, Arc::new(|_, _, _| {}));
    let mut test = ConnectionTest {
        passed: false,
        steps: Vec::new(),
        kafka_id: None,
        principal: None,
        features: Vec::new(),
        notices,
    };
    let unknown = (!unknown.is_empty()).then(|| format!("No address is known for {}.", listed(unknown)));
    let mut reached = String::new();
    let failure;
    if found.is_empty() {
        failure = unknown.clone().map(|detail| (Name, detail));
    } else {
        match client.metadata_of(&[], &Budget::new(PATIENCE)).await {
            Err(cause) => failure = Some((step_of(&cause), sentence(cause))),
            Ok(metadata) => {
                let budget = Budget::new(PATIENCE);
                let unreached: Vec<_> =
                    client.probe_brokers(&budget).await.into_values().filter_map(Result::err).collect();
                failure = (!unreached.is_empty()).then(|| (AdvertisedAddresses, sentence(listed(unreached))));
                reached = format!(
                    "Reached {}: {}.",
                    counted(metadata.brokers.len(), "broker"),
                    listed(metadata.brokers.iter().map(|broker| &broker.address))
                );
                (test.kafka_id, test.principal) = (metadata.cluster_id, Some(client.principal()));
                test.features = features(&client, &budget.step(PATIENCE)).await;
            }
        }
    }
    let passes = [
        (Name, Some(unknown.unwrap_or_else(|| "Every host has an address.".into()))),
        (Connection, Some("The port accepted a connection.".into())),
        (Tls, route.tls.as_ref().map(|_| "The connection is encrypted.".into())),
        (Login, route.login.as_ref().map(|login| format!("Logged in by {}.", login.mechanism))),
        (AdvertisedAddresses, Some(reached)),
    ];
    let steps = passes.into_iter().map(|(name, passed)| {
        let (outcome, detail) = match (&failure, passed) {
            (Some((failed, detail)), _) if *failed == name => (TestOutcome::Failed, detail.clone()),
            (Some((failed, _)), _) if *failed < name => {
                (TestOutcome::Skipped, "An earlier step failed.".into())
            }
            (_, Some(detail)) => (TestOutcome::Passed, detail),
            (_, None) => (TestOutcome::Skipped, "It is not configured.".into()),
        };
        TestStep { name, outcome, detail }
    });
    Ok(ConnectionTest { passed: failure.is_none(), steps: steps.collect(), ..test })
}

async fn look_up(addresses: Vec<Address>) -> (Vec<Address>, Vec<String>) {
    let lookups = addresses.iter().map(|address| {
        tokio::time::timeout(PATIENCE, tokio::net::lookup_host((address.host.as_str(), address.port)))
    });
    let known: Vec<_> = join_all(lookups).await.into_iter().map(|found| matches!(found, Ok(Ok(_)))).collect();
    let (found, unknown): (Vec<_>, Vec<_>) =
        addresses.into_iter().zip(known).partition(|(_, is_known)| *is_known);
    (
        found.into_iter().map(|(address, _)| address).collect(),
        unknown.into_iter().map(|(address, _)| address.host).collect(),
    )
}

fn step_of(cause: &Error) -> TestStepName {
    let Error::Link { fault, .. } = cause else { return TestStepName::Connection };
    match **fault {
        Fault::Tls | Fault::TlsFailed(_) => TestStepName::Tls,
        Fault::Login(_) | Fault::SlowLogin | Fault::ClosedAfterHandshake => TestStepName::Login,
        _ => TestStepName::Connection,
    }
}
