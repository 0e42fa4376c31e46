//! Access control entries, in Kafka's numeric codes.

use kafka_protocol::messages::create_acls_request::AclCreation;
use kafka_protocol::messages::delete_acls_request::DeleteAclsFilter;
use kafka_protocol::messages::delete_acls_response::DeleteAclsFilterResult;
use kafka_protocol::messages::{CreateAclsRequest, DeleteAclsRequest, DescribeAclsRequest};

use crate::wire::text;
use crate::{Budget, Client, Error, Result};

/// In a filter, the code that matches every value.
const ANY: i8 = 1;
const FIRST_PATTERN: i8 = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AclBinding {
    pub principal: String,
    pub host: String,
    pub permission: i8,
    pub operation: i8,
    pub resource_type: i8,
    pub resource_name: String,
    pub pattern: i8,
}

impl AclBinding {
    /// Whether, as a filter, it would match nothing but itself.
    fn is_exact(&self) -> bool {
        self.permission > ANY
            && self.operation > ANY
            && self.resource_type > ANY
            && self.pattern >= FIRST_PATTERN
    }
}

fn every_entry() -> DescribeAclsRequest {
    DescribeAclsRequest::default()
        .with_resource_type_filter(ANY)
        .with_resource_name_filter(None)
        .with_pattern_type_filter(ANY)
        .with_principal_filter(None)
        .with_host_filter(None)
        .with_operation(ANY)
        .with_permission_type(ANY)
}

impl Client {
    /// It asks only for the entries on the cluster itself, so that the answer stays small.
    pub async fn lacks_authorizer(&self, budget: &Budget) -> bool {
        const CLUSTER: i8 = 4;
        let answer = self.ask_any(budget, |_| every_entry().with_resource_type_filter(CLUSTER)).await;
        let answer = answer.and_then(|response| Error::check(response.error_code, None));
        answer.is_err_and(|cause| cause.is(crate::ErrorCode::SECURITY_DISABLED))
    }

    /// Every entry. A cluster without an authorizer answers `SECURITY_DISABLED`.
    pub async fn acls(&self, budget: &Budget) -> Result<Vec<AclBinding>> {
        let response = self.ask_any(budget, |_| every_entry()).await?;
        Error::check(response.error_code, response.error_message.as_deref())?;
        let bindings = response.resources.iter().flat_map(|resource| {
            resource.acls.iter().map(|entry| AclBinding {
                principal: entry.principal.to_string(),
                host: entry.host.to_string(),
                permission: entry.permission_type,
                operation: entry.operation,
                resource_type: resource.resource_type,
                resource_name: resource.resource_name.to_string(),
                pattern: resource.pattern_type,
            })
        });
        Ok(bindings.collect())
    }

    /// One result for each entry, in order.
    pub async fn create_acls(&self, entries: &[AclBinding], budget: &Budget) -> Vec<Result<()>> {
        if entries.is_empty() {
            return Vec::new();
        }
        let creation = |entry: &AclBinding| {
            AclCreation::default()
                .with_resource_type(entry.resource_type)
                .with_resource_name(text(&entry.resource_name))
                .with_resource_pattern_type(entry.pattern)
                .with_principal(text(&entry.principal))
                .with_host(text(&entry.host))
                .with_operation(entry.operation)
                .with_permission_type(entry.permission)
        };
        let request = |_| CreateAclsRequest::default().with_creations(entries.iter().map(creation).collect());
        let budget = &budget.for_writes();
        let answer = self.ask_controller(budget, request, |response| {
            let results = response.results.iter();
            Ok(results
                .map(|result| Error::check(result.error_code, result.error_message.as_deref()))
                .collect())
        });
        one_each(entries.len(), answer.await)
    }

    /// Deletes exactly these entries. One result for each, in order.
    pub async fn delete_acls(&self, entries: &[AclBinding], budget: &Budget) -> Vec<Result<()>> {
        if entries.is_empty() || !entries.iter().all(AclBinding::is_exact) {
            return one_each(entries.len(), Err(crate::ErrorCode::INVALID_REQUEST.into()));
        }
        let filter = |entry: &AclBinding| {
            DeleteAclsFilter::default()
                .with_resource_type_filter(entry.resource_type)
                .with_resource_name_filter(Some(text(&entry.resource_name)))
                .with_pattern_type_filter(entry.pattern)
                .with_principal_filter(Some(text(&entry.principal)))
                .with_host_filter(Some(text(&entry.host)))
                .with_operation(entry.operation)
                .with_permission_type(entry.permission)
        };
        let request = |_| DeleteAclsRequest::default().with_filters(entries.iter().map(filter).collect());
        let budget = &budget.for_writes();
        let answer = self.ask_controller(budget, request, |response| {
            Ok(response.filter_results.iter().map(deleted).collect())
        });
        one_each(entries.len(), answer.await)
    }
}

fn deleted(result: &DeleteAclsFilterResult) -> Result<()> {
    Error::check(result.error_code, result.error_message.as_deref())?;
    (result.matching_acls.iter())
        .try_for_each(|entry| Error::check(entry.error_code, entry.error_message.as_deref()))
}

/// These replies name nothing, so they can only be matched by position.
fn one_each(count: usize, answer: Result<Vec<Result<()>>>) -> Vec<Result<()>> {
    match answer {
        Ok(results) if results.len() == count => results,
        Ok(_) => vec![Err(Error::LeftOut); count],
        Err(cause) => vec![Err(cause); count],
    }
}
