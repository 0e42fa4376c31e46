//! Kafka's SCRAM users and quotas.

use weir_model::Page;
use weir_model::changes::Change;
use weir_model::principals::{
    Client, CredentialChange, Principal, PrincipalDetail, Quota, QuotaChange, QuotaCheck,
};

endpoints! {
    Get "/clusters/{cluster}/principals"
    list_principals(cluster) -> Page<Principal>;

    Get "/clusters/{cluster}/principals/{principal}"
    find_principal(cluster, principal) -> PrincipalDetail;

    Get "/clusters/{cluster}/quotas"
    list_quotas(cluster) -> Page<Quota>;

    Get "/clusters/{cluster}/quota-check"
    check_quota(cluster) query(client: Client) -> QuotaCheck;

    Post "/clusters/{cluster}/credential-changes"
    preview_credential_change(cluster) body(CredentialChange) -> Change;

    Post "/clusters/{cluster}/quota-changes"
    preview_quota_change(cluster) body(QuotaChange) -> Change;
}
