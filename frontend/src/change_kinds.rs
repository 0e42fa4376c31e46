//! All that the app knows of each kind of change. The match has no wildcard, so a new kind must be added here.

use leptos::prelude::*;
use weir_client::placement::export_assignments;
use weir_model::changes::{Change, ChangeKind, ChangeState, Preview};
use weir_model::placement::AssignmentQuery;

use crate::components::actions::Action;
use crate::components::icon::{self, Icon};
use crate::pages::changes::previews::{
    access, connectors, groups, reassignments, republications, schemas, topics, transactions,
};
use crate::pages::{self, ClusterName};
use crate::route::ClusterPage;

pub struct KindView {
    /// For the actions that lead to such a change.
    pub icon: Icon,
    pub preview: PreviewView,
    /// The page of what it changes, if that is neither a group nor a topic.
    pub related_page: fn(&Change) -> Option<ClusterPage>,
    /// The change's page has no link to a group or topic that does not exist.
    pub lifecycle: Option<Lifecycle>,
    /// A download beside the buttons that copy the change as a command.
    pub export: Option<fn(&Change) -> Action>,
    /// The controls of a change that runs for long. They are given the cluster's name.
    pub running_controls: Option<fn(&str) -> AnyView>,
}

/// Draws the field of the preview that belongs to the kind. It gives None if that field is absent.
type Figures = fn(ClusterName, Preview) -> Option<AnyView>;

/// What a change shows before it is applied.
#[derive(Clone, Copy)]
pub enum PreviewView {
    Steps,
    Figures(Figures),
    FiguresAndSteps(Figures),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lifecycle {
    CreatesTopic,
    DeletesTopic,
    DeletesGroup,
}

pub fn of(kind: ChangeKind) -> KindView {
    match kind {
        ChangeKind::OffsetReset => KindView::figures(icon::UNDO, |cluster, preview| {
            Some(groups::offsets(cluster, preview.offset_reset?))
        }),
        ChangeKind::RecordSkip => KindView::figures(icon::SKIP, |cluster, preview| {
            let copies = preview.republication.map(|copies| republications::view(cluster, copies));
            Some((groups::offsets(cluster, preview.record_skip?), copies).into_any())
        }),
        ChangeKind::Purge => {
            KindView::figures(icon::SKIP, |cluster, preview| Some(groups::offsets(cluster, preview.purge?)))
        }
        ChangeKind::MemberRemoval => KindView::figures(icon::LEAVE, |cluster, preview| {
            Some(groups::member(cluster, preview.member_removal?))
        }),
        ChangeKind::OffsetDeletion => {
            KindView::figures(icon::TRASH, |_, preview| Some(groups::deletion(preview.offset_deletion?)))
        }
        ChangeKind::GroupDeletion => KindView {
            lifecycle: Some(Lifecycle::DeletesGroup),
            ..KindView::figures(icon::TRASH, |_, preview| Some(groups::deletion(preview.group_deletion?)))
        },
        ChangeKind::ConfigChange => KindView::figures(icon::EDIT, |cluster, preview| {
            Some(topics::settings(cluster, preview.config_change?))
        }),
        ChangeKind::Truncation => KindView::figures(icon::CUT, |cluster, preview| {
            Some(topics::truncation(cluster, preview.truncation?))
        }),
        ChangeKind::TopicCreation => KindView {
            lifecycle: Some(Lifecycle::CreatesTopic),
            ..KindView::figures(icon::PLUS, |cluster, preview| {
                Some(topics::partitions_and_settings(cluster, preview.topic_creation?))
            })
        },
        ChangeKind::PartitionAddition => KindView::figures(icon::PLUS, |cluster, preview| {
            Some(topics::partitions_and_settings(cluster, preview.partition_addition?))
        }),
        ChangeKind::TopicDeletion => KindView {
            lifecycle: Some(Lifecycle::DeletesTopic),
            ..KindView::figures(icon::TRASH, |cluster, preview| {
                Some(topics::partitions_and_settings(cluster, preview.topic_deletion?))
            })
        },
        ChangeKind::Republication => KindView::figures(icon::COPY, |cluster, preview| {
            Some(republications::view(cluster, preview.republication?))
        }),
        ChangeKind::AclChange => KindView {
            related_page: |_| Some(ClusterPage::Acls),
            ..KindView::figures(icon::EDIT, |_, preview| Some(access::view(preview.acl_change?)))
        },
        ChangeKind::TransactionAbort => KindView {
            related_page: |_| Some(ClusterPage::Transactions),
            ..KindView::figures(icon::STOP, |cluster, preview| {
                Some(transactions::open(cluster, preview.transaction_abort?))
            })
        },
        ChangeKind::HangingTransactionAbort => KindView {
            related_page: |_| Some(ClusterPage::Transactions),
            ..KindView::figures(icon::STOP, |cluster, preview| {
                Some(transactions::hanging(cluster, preview.hanging_transaction_abort?))
            })
        },
        ChangeKind::Reassignment => KindView {
            related_page: |_| Some(ClusterPage::Reassignments),
            export: Some(export_reassignment),
            running_controls: Some(pages::reassignments::running_controls),
            ..KindView::new(
                icon::REFRESH,
                PreviewView::FiguresAndSteps(|cluster, preview| {
                    Some(reassignments::view(cluster, preview.reassignment?))
                }),
            )
        },
        ChangeKind::ReassignmentChange => {
            KindView { related_page: |_| Some(ClusterPage::Reassignments), ..KindView::steps(icon::SLIDERS) }
        }
        ChangeKind::LeaderElection => KindView::steps(icon::REFRESH),
        ChangeKind::BrokerRemoval => {
            KindView { related_page: |_| Some(ClusterPage::Brokers), ..KindView::steps(icon::TRASH) }
        }
        ChangeKind::BrokerConfigChange => KindView {
            related_page: |_| Some(ClusterPage::Brokers),
            ..KindView::figures(icon::EDIT, |cluster, preview| {
                Some(topics::settings(cluster, preview.broker_config_change?))
            })
        },
        ChangeKind::GroupConfigChange => KindView::figures(icon::EDIT, |cluster, preview| {
            Some(topics::settings(cluster, preview.group_config_change?))
        }),
        ChangeKind::CredentialChange => {
            KindView { related_page: |_| Some(ClusterPage::Principals), ..KindView::steps(icon::LOCK) }
        }
        ChangeKind::QuotaChange => {
            KindView { related_page: |_| Some(ClusterPage::Quotas), ..KindView::steps(icon::SLIDERS) }
        }
        ChangeKind::ConnectorCreation => KindView::of_connector(icon::PLUS),
        ChangeKind::ConnectorConfigChange => KindView::of_connector(icon::EDIT),
        ChangeKind::ConnectorStateChange => KindView::of_connector(icon::PAUSE),
        ChangeKind::ConnectorRestart => KindView::of_connector(icon::REFRESH),
        ChangeKind::ConnectorOffsetChange => KindView::of_connector(icon::UNDO),
        ChangeKind::ConnectorDeletion => KindView::of_connector(icon::TRASH),
        ChangeKind::SchemaRegistration => KindView {
            related_page: |change| {
                let check = change.preview.schema_registration.as_ref()?;
                let exists = check.compared_version.is_some() || change.state == ChangeState::Applied;
                Some(if exists { ClusterPage::Schema(check.subject.clone()) } else { ClusterPage::Schemas })
            },
            ..KindView::figures(icon::PLUS, |cluster, preview| {
                Some(schemas::registration(cluster, preview.schema_registration?))
            })
        },
        ChangeKind::CompatibilityChange => KindView {
            related_page: |_| Some(ClusterPage::Schemas),
            ..KindView::figures(icon::SLIDERS, |cluster, preview| {
                Some(schemas::compatibility(cluster, preview.compatibility_change?))
            })
        },
        ChangeKind::SchemaDeletion => KindView {
            related_page: |_| Some(ClusterPage::Schemas),
            ..KindView::figures(icon::TRASH, |cluster, preview| {
                Some(schemas::deletion(cluster, preview.schema_deletion?))
            })
        },
        ChangeKind::SourceDeletion => KindView {
            related_page: |_| Some(ClusterPage::Sources),
            ..KindView::figures(icon::TRASH, |_, preview| Some(topics::source(preview.source_deletion?)))
        },
        ChangeKind::SourceLimitChange => KindView {
            related_page: |change| {
                Some(ClusterPage::Source(change.preview.source_limit_change.as_ref()?.source.clone()))
            },
            ..KindView::figures(icon::SLIDERS, |_, preview| {
                Some(topics::source(preview.source_limit_change?))
            })
        },
    }
}

/// None for a kind that only a newer Weir knows.
pub fn of_change(change: &Change) -> Option<KindView> {
    change.kind.known().map(of)
}

impl KindView {
    fn new(icon: Icon, preview: PreviewView) -> Self {
        Self { icon, preview, related_page: |_| None, lifecycle: None, export: None, running_controls: None }
    }

    fn steps(icon: Icon) -> Self {
        Self::new(icon, PreviewView::Steps)
    }

    fn figures(icon: Icon, figures: Figures) -> Self {
        Self::new(icon, PreviewView::Figures(figures))
    }

    fn of_connector(icon: Icon) -> Self {
        let preview = PreviewView::FiguresAndSteps(connectors::view);
        Self { related_page: connectors::related_page, ..Self::new(icon, preview) }
    }
}

fn export_reassignment(change: &Change) -> Action {
    let query = AssignmentQuery { topics: None, change_id: Some(change.id.clone()) };
    Action::download("Export as JSON", export_assignments(&change.cluster, &query))
}
