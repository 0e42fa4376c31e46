//! Kafka's ACLs.

use weir_model::Page;
use weir_model::acls::{AccessDecision, AccessQuestion, AclChange, AclFilter, OpenAcl};
use weir_model::changes::Change;

endpoints! {
    Get "/clusters/{cluster}/acls"
    list_acls(cluster) query(filter: AclFilter) -> Page<OpenAcl>;

    Get "/clusters/{cluster}/acl-decision"
    check_access(cluster) query(question: AccessQuestion) -> AccessDecision;

    Post "/clusters/{cluster}/acl-changes"
    preview_acl_change(cluster) body(AclChange) -> Change;
}
