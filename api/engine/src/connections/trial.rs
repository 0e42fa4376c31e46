//! Tries a route step by step, and says what Kafka's ACLs leave out.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use weir_model::Notice;
use weir_model::acls::AclOperation;
use weir_model::connections::{
    Allowance, ConnectionTest, FeatureAccess, TestOutcome, TestStep, TestStepName,
};
use weir_protocol::{Address, Budget, Client, Error, Fault, Rights};

use super::Route;
use crate::acls::operation_code;
use crate::wording::{counted, listed, sentence};

const PATIENCE: Duration = Duration::from_secs(6);
const GROUPS_TRIED: usize = 500;

#[derive(Clone, Copy)]
enum On {
    Cluster,
    Topics,
    Groups,
}

const FEATURES: [(&str, On, AclOperation); 15] = [
    ("See topics", On::Topics, AclOperation::Describe),
    ("See topics' settings", On::Topics, AclOperation::DescribeConfigs),
    ("Browse records, and find hanging transactions", On::Topics, AclOperation::Read),
    ("Change topics' settings", On::Topics, AclOperation::AlterConfigs),
    ("Add partitions", On::Topics, AclOperation::Alter),
    ("Truncate and delete topics", On::Topics, AclOperation::Delete),
    ("See groups and lag", On::Groups, AclOperation::Describe),
    ("Reset offsets, and remove members", On::Groups, AclOperation::Read),
    ("Delete groups and offsets", On::Groups, AclOperation::Delete),
    ("See sizes on disk and the quorum", On::Cluster, AclOperation::Describe),
    ("See ACLs", On::Cluster, AclOperation::Describe),
    ("See brokers' settings", On::Cluster, AclOperation::DescribeConfigs),
    ("Create topics of any name", On::Cluster, AclOperation::Create),
    ("Change ACLs", On::Cluster, AclOperation::Alter),
    ("Abort hanging transactions", On::Cluster, AclOperation::Alter),
];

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

async fn features(client: &Client, budget: &Budget) -> Vec<FeatureAccess> {
    let unused_id = vec![weir_store::new_id().into()];
    let (cluster, topics, groups, transactions) = tokio::join!(
        async { client.rights_on_cluster(budget).await.map(|rights| vec![rights]) },
        client.rights_on_topics(budget),
        rights_on_groups(client, budget),
        client.describe_transactions(client.responsive_broker().unwrap_or(-1), unused_id, budget),
    );
    let features = FEATURES.map(|(feature, on, operation)| {
        let (rights, place) = match on {
            On::Cluster => (&cluster, "the cluster"),
            On::Topics => (&topics, "topics"),
            On::Groups => (&groups, "groups"),
        };
        let needs = format!("{} on {place}", operation.as_str().to_uppercase());
        let (allowed, detail) = match rights {
            Err(cause) => (Allowance::Unknown, format!("{needs}: {cause}")),
            Ok(rights) if rights.is_empty() => {
                (Allowance::Unknown, format!("{needs}: there are none, or Weir may describe none"))
            }
            Ok(rights) => {
                match (on, rights.iter().filter(|rights| rights.allows(operation_code(operation))).count()) {
                    (On::Cluster, 0)
                        if operation != AclOperation::Describe
                            && !rights[0].allows(operation_code(AclOperation::Describe)) =>
                    {
                        (
                            Allowance::Unknown,
                            format!("{needs}: Kafka tells only an account that has DESCRIBE there"),
                        )
                    }
                    (On::Cluster, count) => (allowance(count, 1), needs),
                    (_, count) => (
                        allowance(count, rights.len()),
                        format!("{needs}: {count} of the {} that Weir can see", rights.len()),
                    ),
                }
            }
        };
        FeatureAccess { feature: feature.to_owned(), allowed, detail }
    });
    let allowed = match transactions.into_values().next() {
        Some(Err(cause)) if cause.is_denied() => Allowance::None,
        Some(Ok(_) | Err(Error::Refused { .. })) => Allowance::All,
        _ => Allowance::Unknown,
    };
    let transactions = FeatureAccess {
        feature: "See every transaction".into(),
        allowed,
        detail: "DESCRIBE on every transactional id".into(),
    };
    features.into_iter().chain([transactions]).collect()
}

fn allowance(allowed: usize, of: usize) -> Allowance {
    match allowed {
        0 => Allowance::None,
        _ if allowed == of => Allowance::All,
        _ => Allowance::Some,
    }
}

async fn rights_on_groups(client: &Client, budget: &Budget) -> weir_protocol::Result<Vec<Rights>> {
    let mut rights = Vec::new();
    for (coordinator, listed) in client.list_groups(budget).await {
        let names: Vec<_> = listed?.into_iter().take(GROUPS_TRIED).map(|listing| listing.name).collect();
        rights.extend(client.rights_on_groups(coordinator, &names, budget).await?);
    }
    Ok(rights)
}
