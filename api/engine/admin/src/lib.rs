//! Kafka's own resources, and the changes to them: topics, groups, brokers, settings, ACLs, users and transactions. This
//! crate is internal.

pub mod acls;
pub mod brokers;
pub mod groups;
pub mod principals;
pub mod reassignments;
pub mod settings;
pub mod state;
pub mod topics;
pub mod transactions;

use weir_base::definitions::DefinitionKinds;
use weir_changes::OperationKinds;

use self::acls::ChangeAcls;
use self::brokers::{ForgetBroker, ForgottenBroker};
use self::groups::{DeleteOffsets, MoveOffsets, RemoveMember};
use self::principals::{ChangeCredentials, ChangeQuota};
use self::reassignments::{ControlReassignment, ElectLeaders, Reassign, ReassignmentControl};
use self::settings::{ConfigureAtRunTime, ConfigureTopic};
use self::topics::{AddPartitions, CreateTopic, DeleteTopic, Truncate};
use self::transactions::{AbortHanging, AbortTransaction};

pub fn add_definitions(kinds: &mut DefinitionKinds) {
    kinds.add::<ReassignmentControl>();
    kinds.add::<ForgottenBroker>();
}

pub fn add_operations(kinds: &mut OperationKinds) {
    kinds.add::<MoveOffsets>();
    kinds.add::<DeleteOffsets>();
    kinds.add::<RemoveMember>();
    kinds.add::<ConfigureTopic>();
    kinds.add::<Truncate>();
    kinds.add::<CreateTopic>();
    kinds.add::<AddPartitions>();
    kinds.add::<DeleteTopic>();
    kinds.add::<ChangeAcls>();
    kinds.add::<AbortTransaction>();
    kinds.add::<AbortHanging>();
    kinds.add::<Reassign>();
    kinds.add::<ControlReassignment>();
    kinds.add::<ElectLeaders>();
    kinds.add::<ForgetBroker>();
    kinds.add::<ConfigureAtRunTime>();
    kinds.add::<ChangeCredentials>();
    kinds.add::<ChangeQuota>();
}
