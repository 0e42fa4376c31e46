//! Works out which features Kafka's ACLs allow Weir's principal, and the brokers offer. docs/kafka-acls.md has the same table.

use Requirement::*;
use weir_base::wording::{listed, sentence};
use weir_model::acls::AclOperation::*;
use weir_model::acls::AclOperation::{self};
use weir_model::connections::{Allowance, FeatureAccess};
use weir_protocol::{Budget, Client, Error, OptionalApi, Result, Rights, TakeOutcome, Versions};

use crate::acl_codes::operation_code;

const MAX_GROUPS_PER_BROKER: usize = 500;
const TRANSACTION_LOG: &str = "__transaction_state";

/// Names those of the requests that any of the brokers lacks, in a sentence fragment.
pub(crate) fn not_offered<'a>(
    apis: &[OptionalApi],
    brokers: impl Iterator<Item = &'a Versions> + Clone,
) -> Option<String> {
    let missing = listed(apis.iter().filter(|api| brokers.clone().any(|versions| !versions.offers(**api))));
    (!missing.is_empty()).then(|| format!("the brokers do not offer {missing}"))
}

#[derive(Clone, Copy)]
enum Requirement {
    OnCluster(AclOperation),
    OnTopics(AclOperation),
    OnGroups(AclOperation),
    Creation,
    EveryTransaction,
    TransactionLog,
    Offered(&'static [OptionalApi]),
}

const FEATURES: [(&str, &[Requirement]); 20] = [
    ("See topics", &[OnTopics(Describe)]),
    ("See topics' settings", &[OnTopics(DescribeConfigs), Offered(&[OptionalApi::DescribeConfigs])]),
    ("Browse records", &[OnTopics(Read)]),
    ("Produce records", &[OnTopics(Write), Offered(&[OptionalApi::Produce, OptionalApi::InitProducerId])]),
    (
        "Change topics' settings",
        &[
            OnTopics(AlterConfigs),
            Offered(&[OptionalApi::DescribeConfigs, OptionalApi::IncrementalAlterConfigs]),
        ],
    ),
    ("Create topics", &[Creation, Offered(&[OptionalApi::CreateTopics])]),
    ("Add partitions", &[OnTopics(Alter), Offered(&[OptionalApi::CreatePartitions])]),
    (
        "Truncate topics",
        &[
            OnTopics(Delete),
            OnTopics(DescribeConfigs),
            Offered(&[OptionalApi::DeleteRecords, OptionalApi::DescribeConfigs]),
        ],
    ),
    ("Delete topics", &[OnTopics(Delete), Offered(&[OptionalApi::DeleteTopics])]),
    ("See groups and lag", &[OnGroups(Describe)]),
    ("Reset offsets", &[OnGroups(Read), OnTopics(Read), Offered(&[OptionalApi::OffsetCommit])]),
    ("Remove members", &[OnGroups(Read), Offered(&[OptionalApi::LeaveGroup])]),
    ("Delete groups", &[OnGroups(Delete), Offered(&[OptionalApi::DeleteGroups])]),
    ("See sizes on disk and the quorum", &[OnCluster(Describe), Offered(&[OptionalApi::DescribeLogDirs])]),
    ("See ACLs", &[OnCluster(Describe), Offered(&[OptionalApi::DescribeAcls])]),
    ("See brokers' settings", &[OnCluster(DescribeConfigs), Offered(&[OptionalApi::DescribeConfigs])]),
    (
        "Change ACLs",
        &[
            OnCluster(Alter),
            Offered(&[OptionalApi::DescribeAcls, OptionalApi::CreateAcls, OptionalApi::DeleteAcls]),
        ],
    ),
    ("See every transaction", &[EveryTransaction, TransactionLog, Offered(&[OptionalApi::ListTransactions])]),
    (
        "Find hanging transactions",
        &[
            EveryTransaction,
            TransactionLog,
            OnTopics(Read),
            OnCluster(Describe),
            Offered(&[OptionalApi::DescribeProducers]),
        ],
    ),
    (
        "Abort hanging transactions",
        &[
            EveryTransaction,
            TransactionLog,
            OnTopics(Read),
            OnCluster(Alter),
            Offered(&[OptionalApi::DescribeProducers, OptionalApi::WriteTxnMarkers]),
        ],
    ),
];

/// What the brokers report about the principal's rights.
struct PrincipalRights {
    cluster: Result<Rights>,
    topics: Result<Vec<Rights>>,
    groups: Result<Vec<Rights>>,
    /// The result of describing a transactional id that does not exist.
    transaction: Result<()>,
    transaction_log: Result<()>,
    brokers: Vec<Versions>,
}

type Verdict = (Allowance, String);

pub(super) async fn features(client: &Client, brokers: Vec<Versions>, budget: &Budget) -> Vec<FeatureAccess> {
    let unused_id = vec![weir_store::new_id().into()];
    let log = [TRANSACTION_LOG.into()];
    let (cluster, topics, groups, transactions, log) = tokio::join!(
        client.rights_on_cluster(budget),
        client.rights_on_topics(budget),
        rights_on_groups(client, budget),
        client.describe_transactions(client.responsive_broker().unwrap_or(-1), unused_id, budget),
        client.metadata_of(&log, budget),
    );
    let transaction = transactions.into_values().next().unwrap_or(Err(Error::LeftOut)).map(drop);
    let log = log.and_then(|mut log| log.topics.take_outcome(TRANSACTION_LOG));
    let rights =
        PrincipalRights { cluster, topics, groups, transaction, transaction_log: log.map(drop), brokers };
    let features = FEATURES.map(|(feature, needs)| {
        let verdicts: Vec<_> = needs.iter().map(|requirement| rights.check(*requirement)).collect();
        let mut worst_first = [Allowance::None, Allowance::Unknown, Allowance::Some].into_iter();
        let worst = worst_first.find(|worst| verdicts.iter().any(|(allowed, _)| allowed == worst));
        let allowed = worst.unwrap_or(Allowance::All);
        let deciding = verdicts
            .into_iter()
            .filter(|verdict| verdict.0 == allowed && !verdict.1.is_empty())
            .map(|(_, detail)| detail);
        FeatureAccess { feature: feature.to_owned(), allowed, detail: Vec::from_iter(deciding).join("; ") }
    });
    features.into()
}

impl PrincipalRights {
    fn check(&self, requirement: Requirement) -> Verdict {
        match requirement {
            OnCluster(operation) => self.on_cluster(operation),
            OnTopics(operation) => on_each(&self.topics, operation, "topics"),
            OnGroups(operation) => on_each(&self.groups, operation, "groups"),
            Creation => match self.on_cluster(Create) {
                verdict @ (Allowance::All, _) => verdict,
                _ => self.check(OnTopics(Create)),
            },
            EveryTransaction if matches!(self.transaction, Err(Error::Unsupported { .. })) => {
                (Allowance::None, "It needs DescribeTransactions, which came with Kafka 3.0".into())
            }
            EveryTransaction => verdict_from_probe(&self.transaction, "every transactional id"),
            Offered(apis) => match not_offered(apis, self.brokers.iter()) {
                Some(cause) => (Allowance::None, sentence(cause).trim_end_matches('.').to_owned()),
                None => (Allowance::All, String::new()),
            },
            TransactionLog => verdict_from_probe(&self.transaction_log, TRANSACTION_LOG),
        }
    }

    fn on_cluster(&self, operation: AclOperation) -> Verdict {
        let needs = describe_acl(operation, "the cluster");
        match &self.cluster {
            Err(cause) => (Allowance::Unknown, format!("{needs}: {cause}")),
            Ok(rights) if rights.allows(operation_code(operation)) => (Allowance::All, needs),
            // ALTER would imply DESCRIBE.
            Ok(rights)
                if matches!(operation, Describe | Alter) || rights.allows(operation_code(Describe)) =>
            {
                (Allowance::None, needs)
            }
            Ok(_) => (
                Allowance::Unknown,
                format!("{needs}: Kafka reports this only to a principal that has DESCRIBE on that resource"),
            ),
        }
    }
}

fn on_each(rights: &Result<Vec<Rights>>, operation: AclOperation, resource: &str) -> Verdict {
    let needs = describe_acl(operation, resource);
    match rights.as_deref() {
        Err(cause) => (Allowance::Unknown, format!("{needs}: {cause}")),
        Ok([]) => {
            (Allowance::Unknown, format!("{needs}: none exist, or Weir is not allowed to describe any"))
        }
        Ok(rights) => {
            let count = rights.iter().filter(|rights| rights.allows(operation_code(operation))).count();
            let allowed = match count {
                0 => Allowance::None,
                _ if count == rights.len() => Allowance::All,
                _ => Allowance::Some,
            };
            (allowed, format!("{needs}: {count} of the {} that Weir can see", rights.len()))
        }
    }
}

/// Kafka checks its ACLs first, so any error code other than a denial means that they allow the request.
fn verdict_from_probe(result: &Result<()>, resource: &str) -> Verdict {
    let needs = describe_acl(Describe, resource);
    match result {
        Err(cause) if cause.is_denied() => (Allowance::None, needs),
        Ok(()) | Err(Error::Refused { .. }) => (Allowance::All, needs),
        Err(cause) => (Allowance::Unknown, format!("{needs}: {cause}")),
    }
}

fn describe_acl(operation: AclOperation, resource: &str) -> String {
    format!("{} on {resource}", operation.as_str().to_uppercase())
}

async fn rights_on_groups(client: &Client, budget: &Budget) -> Result<Vec<Rights>> {
    let mut rights = Vec::new();
    for (coordinator, listed) in client.list_groups(budget).await {
        let names: Vec<_> =
            listed?.into_iter().take(MAX_GROUPS_PER_BROKER).map(|listing| listing.name).collect();
        rights.extend(client.rights_on_groups(coordinator, &names, budget).await?);
    }
    Ok(rights)
}
