//! What Kafka's ACLs let this client do, as the brokers themselves report it.

use std::sync::Arc;

use kafka_protocol::messages::{DescribeClusterRequest, DescribeGroupsRequest, GroupId, MetadataRequest};

use crate::wire::{Within, text};
use crate::{BrokerId, Budget, Client, Error, ErrorCode, Result};

/// A set of operations, by their codes in an ACL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rights(i32);

impl Rights {
    pub fn allows(self, operation: i8) -> bool {
        (0..31).contains(&operation) && self.0 & (1 << operation) != 0
    }
}

impl Client {
    /// Kafka reports none unless one of them is DESCRIBE.
    pub async fn rights_on_cluster(&self, budget: &Budget) -> Result<Rights> {
        let request = |_| {
            Within::<_, 0, 2>(
                DescribeClusterRequest::default().with_include_cluster_authorized_operations(true),
            )
        };
        let response = self.ask_any(budget, request).await?;
        Error::check(response.error_code, response.error_message.as_deref())
            .map(|()| Rights(response.cluster_authorized_operations))
    }

    /// On each topic that it can describe, but for the internal ones.
    pub async fn rights_on_topics(&self, budget: &Budget) -> Result<Vec<Rights>> {
        let all = || MetadataRequest::default().with_topics(None).with_allow_auto_topic_creation(false);
        let response = self
            .ask_any(budget, |_| Within::<_, 8, 13>(all().with_include_topic_authorized_operations(true)))
            .await?;
        Ok(response
            .topics
            .iter()
            .filter(|topic| !topic.is_internal)
            .map(|topic| Rights(topic.topic_authorized_operations))
            .collect())
    }

    /// On each of these groups. It has none on one that it may list but not describe.
    pub async fn rights_on_groups(
        &self,
        coordinator: BrokerId,
        groups: &[Arc<str>],
        budget: &Budget,
    ) -> Result<Vec<Rights>> {
        let names = groups.iter().map(|name| GroupId(text(name))).collect();
        // From version 6 on, a group of another type than classic gets an error, and no rights.
        let request = Within::<_, 3, 5>(
            DescribeGroupsRequest::default().with_groups(names).with_include_authorized_operations(true),
        );
        let response = self.node(coordinator)?.call(budget, |_| request).await?;
        Ok(response
            .groups
            .iter()
            .filter_map(|group| match ErrorCode(group.error_code) {
                ErrorCode(0) => Some(Rights(group.authorized_operations)),
                ErrorCode::GROUP_DENIED => Some(Rights(0)),
                _ => None,
            })
            .collect())
    }
}
