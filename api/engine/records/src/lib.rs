//! Reading, searching, counting and producing records, and the sources that land them in tables. This crate is
//! internal.

mod counting;
mod cursors;
mod exports;
pub mod feed;
pub mod originals;
pub mod records;
pub mod responses;
mod scanning;
pub mod sources;

use weir_base::audit::AuditedAction;
use weir_base::definitions::DefinitionKinds;
use weir_changes::OperationKinds;
use weir_formats::decoding::UNMASKING;
use weir_model::access::Permission;

pub use self::exports::EXPORT;
use self::records::PRODUCTION;
use self::sources::{RemoveRows, SourceDefinition, StoredSourceState};

pub const AUDITED_ACTIONS: [AuditedAction; 3] = [
    AuditedAction { name: PRODUCTION, permission_to_see: Permission::DestinationRead },
    AuditedAction { name: EXPORT, permission_to_see: Permission::DestinationRead },
    AuditedAction { name: UNMASKING, permission_to_see: Permission::DestinationRead },
];

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add::<SourceDefinition>();
    kinds.add::<StoredSourceState>();
}

pub fn add_operations(kinds: &mut OperationKinds) {
    kinds.add::<RemoveRows>();
}
