//! Weir's Kafka client. This crate is internal: its interface changes with Weir's needs.
//!
//! Every call takes a [`Budget`] and can be cancelled by dropping it. A call that spans brokers
//! returns [`Outcomes`], so one dead broker costs only the entries that depend on it.
//!
//! A write is sent again only when a broker answers that another is in charge now, or is not ready, and never
//! after silence. After a failure, see [`Error::may_have_been_made`].
//!
//! kafka-protocol reserves memory for whatever array length a reply claims. The program must use an
//! allocator that reserves lazily (Weir uses mimalloc), or a garbled length aborts it.

#[macro_use]
mod wire;

mod acls;
mod brokers;
mod budget;
mod client;
mod configs;
mod controller;
mod error;
pub mod fuzzing;
mod groups;
pub mod memory;
mod net;
mod offsets;
mod placement;
mod principals;
mod quorum;
mod records;
mod rights;
mod routing;
mod security;
mod topics;
mod transactions;

pub use acls::AclBinding;
pub use brokers::{BrokerInfo, LogDir, ReplicaSize};
pub use budget::Budget;
pub use client::{CallObserver, Client};
pub use configs::{ConfigEntry, ConfigOwner, ConfigSource, ConfigSynonym};
pub use error::{Error, ErrorCode, Fault, Outcomes, Peer, Result, TakeOutcome};
pub use groups::{Attached, GroupDescription, GroupKind, GroupListing, GroupMember, GroupOffset};
pub use net::{Address, Feature, OptionalApi, Versions};
pub use offsets::{Isolation, Position};
pub use placement::Moving;
pub use principals::{QuotaEntity, SaltedPassword};
pub use quorum::{QuorumInfo, QuorumReplica};
pub use records::{
    BATCH_HEADER_BYTES, Batch, BatchError, Compression, EpochEnd, FetchFrom, Fetched, Header,
    MAX_BATCH_BYTES, Outgoing, Packed, Partitioner, Producer, Record, RecordView, Span, SpanKind, Unpacker,
    as_fetched,
};
pub use rights::Rights;
pub use security::{
    Der, Identity, Kerberos, KeyMaterial, Login, Scram, ScramHash, Security, SecuritySource, TicketSource,
    Tls, TokenSource, Verification, subject_of,
};
pub use topics::{Metadata, NewTopic, PartitionMetadata, TopicMetadata, TopicPartition};
pub use transactions::{OpenWrite, TransactionDescription, TransactionListing};

/// Kafka's id of a broker or controller.
pub type BrokerId = i32;

/// Whether the broker makes a change, or only says if it would.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Validate,
    Apply,
}

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Property tests replay the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 512,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x5745_4952),
        failure_persistence: None,
        ..Default::default()
    }
}
