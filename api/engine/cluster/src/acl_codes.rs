//! Converts ACL entries between the API's enumerations and Kafka's numeric codes.

use weir_model::acls::{Acl, AclOperation, AclPattern, AclPermission, AclResourceType};
use weir_protocol::AclBinding;

/// Kafka numbers operations and resource types from 2, in the order of their enumerations.
pub const FIRST_CODE: i8 = 2;
pub const DENY: i8 = 2;
pub const ALLOW: i8 = 3;
pub const LITERAL: i8 = 3;
pub const PREFIXED: i8 = 4;

pub fn operation_code(operation: AclOperation) -> i8 {
    operation as i8 + FIRST_CODE
}

pub fn operation_from_code(code: i8) -> AclOperation {
    from_code(AclOperation::ALL, code).unwrap_or(AclOperation::Unknown)
}

fn from_code<T: Copy>(all: &[T], code: i8) -> Option<T> {
    all.get(usize::try_from(code.checked_sub(FIRST_CODE)?).ok()?).copied()
}

pub fn acl_from_kafka(binding: AclBinding) -> Acl {
    Acl {
        principal: binding.principal,
        host: binding.host,
        permission: if binding.permission == ALLOW { AclPermission::Allow } else { AclPermission::Deny },
        operation: operation_from_code(binding.operation),
        resource_type: from_code(AclResourceType::ALL, binding.resource_type)
            .unwrap_or(AclResourceType::Unknown),
        resource_name: binding.resource_name,
        pattern: if binding.pattern == PREFIXED { AclPattern::Prefixed } else { AclPattern::Literal },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_enumerations_are_in_the_order_of_kafkas_codes() {
        let operations: Vec<_> = (1..=16).map(|code| operation_from_code(code).as_str()).collect();
        assert_eq!(
            operations.join(" "),
            "unknown all read write create delete alter describe cluster_action describe_configs \
             alter_configs idempotent_write create_tokens describe_tokens two_phase_commit unknown"
        );
        let types: Vec<_> = (2..=7)
            .filter_map(|code| from_code(AclResourceType::ALL, code))
            .map(AclResourceType::as_str)
            .collect();
        assert_eq!(types.join(" "), "topic group cluster transactional_id delegation_token user");
    }
}
