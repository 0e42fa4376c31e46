//! An entry in words and in Kafka's codes. The codes are also what plans store.

use serde::{Deserialize, Serialize};
use weir_model::acls::{Acl, AclOperation, AclPattern, AclPermission, AclResourceType};
use weir_protocol::AclBinding;

/// Kafka numbers operations and resource types from 2, in the order of their enumerations.
const FIRST_CODE: i8 = 2;
const DENY: i8 = 2;
const ALLOW: i8 = 3;
const LITERAL: i8 = 3;
const PREFIXED: i8 = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredAcl {
    principal: String,
    host: String,
    permission: i8,
    operation: i8,
    resource_type: i8,
    resource_name: String,
    pattern: i8,
}

pub(crate) fn operation_code(operation: AclOperation) -> i8 {
    operation as i8 + FIRST_CODE
}

pub(super) fn operation(code: i8) -> AclOperation {
    numbered(AclOperation::ALL, code).unwrap_or(AclOperation::Unknown)
}

fn numbered<T: Copy>(all: &[T], code: i8) -> Option<T> {
    all.get(usize::try_from(code.checked_sub(FIRST_CODE)?).ok()?).copied()
}

pub(super) fn from_kafka(binding: AclBinding) -> Acl {
    Acl {
        principal: binding.principal,
        host: binding.host,
        permission: if binding.permission == ALLOW { AclPermission::Allow } else { AclPermission::Deny },
        operation: operation(binding.operation),
        resource_type: numbered(AclResourceType::ALL, binding.resource_type)
            .unwrap_or(AclResourceType::Unknown),
        resource_name: binding.resource_name,
        pattern: if binding.pattern == PREFIXED { AclPattern::Prefixed } else { AclPattern::Literal },
    }
}

impl StoredAcl {
    pub fn of(acl: &Acl) -> Self {
        Self {
            principal: acl.principal.clone(),
            host: acl.host.clone(),
            permission: if acl.permission == AclPermission::Allow { ALLOW } else { DENY },
            operation: operation_code(acl.operation),
            resource_type: acl.resource_type as i8 + FIRST_CODE,
            resource_name: acl.resource_name.clone(),
            pattern: if acl.pattern == AclPattern::Prefixed { PREFIXED } else { LITERAL },
        }
    }

    pub fn binding(&self) -> AclBinding {
        let Self { principal, host, permission, operation, resource_type, resource_name, pattern } =
            self.clone();
        AclBinding { principal, host, permission, operation, resource_type, resource_name, pattern }
    }

    pub fn acl(&self) -> Acl {
        from_kafka(self.binding())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_enumerations_are_in_the_order_of_kafkas_codes() {
        let operations: Vec<_> = (1..=16).map(|code| operation(code).as_str()).collect();
        assert_eq!(
            operations.join(" "),
            "unknown all read write create delete alter describe cluster_action describe_configs \
             alter_configs idempotent_write create_tokens describe_tokens two_phase_commit unknown"
        );
        let types: Vec<_> = (2..=7)
            .filter_map(|code| numbered(AclResourceType::ALL, code))
            .map(AclResourceType::as_str)
            .collect();
        assert_eq!(types.join(" "), "topic group cluster transactional_id delegation_token user");
    }
}
