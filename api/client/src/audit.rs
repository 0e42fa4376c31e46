//! The audit, of one cluster or of all.

use weir_model::Page;
use weir_model::audit::{AuditEntry, AuditFilter, ExportQuery};

use crate::Download;

endpoints! {
    Get "/clusters/{cluster}/audit"
    list_audit_entries(cluster) query(filter: AuditFilter) -> Page<AuditEntry>;

    Get "/clusters/{cluster}/audit/{id}"
    find_audit_entry(cluster, id) -> AuditEntry;

    Get "/clusters/{cluster}/audit-export"
    export_audit(cluster) query(filter: AuditFilter, export: ExportQuery) -> Download;

    Get "/audit"
    list_all_audit_entries() query(filter: AuditFilter) -> Page<AuditEntry>;

    Get "/audit/{id}"
    find_any_audit_entry(id) -> AuditEntry;

    Get "/audit-export"
    export_all_audit() query(filter: AuditFilter, export: ExportQuery) -> Download;
}
