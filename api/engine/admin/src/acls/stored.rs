//! An ACL entry as a plan stores it, in Kafka's numeric codes.

use serde::{Deserialize, Serialize};
use weir_cluster::acl_codes::{ALLOW, DENY, FIRST_CODE, LITERAL, PREFIXED, acl_from_kafka, operation_code};
use weir_model::acls::{Acl, AclPattern, AclPermission};
use weir_protocol::AclBinding;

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
        acl_from_kafka(self.binding())
    }
}
