//! What is written to the audit. weir-changes reads it.

mod entry;
mod event;

pub use self::entry::{
    AUDIT_RETENTION, AuditedAction, AuditedStep, Step, StepResult, StoredAuditEntry, checked_reason,
};
pub use self::event::AuditEvent;
