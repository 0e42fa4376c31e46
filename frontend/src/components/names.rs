//! Looks up the names in a cluster as someone types, for the palette and for a field's suggestions.

use leptos::prelude::*;
use serde::Deserialize;
use weir_client::Call;
use weir_client::brokers::list_brokers;
use weir_client::connect::list_connectors;
use weir_client::groups::list_groups;
use weir_client::principals::list_principals;
use weir_client::schemas::list_subjects;
use weir_client::topics::list_topics;
use weir_model::Page;
use weir_model::access::Permission;
use weir_model::schemas::SubjectFilter;

use crate::remote::{Remote, Watch};
use crate::{api, session};

const MAX_FOUND: i64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Topic,
    Group,
    Broker,
    Connector,
    Subject,
    Principal,
}

/// The fields by which an item of any of those lists is known.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Named {
    #[serde(default)]
    pub name: String,
    /// A broker's is a number, and a topic's is text.
    id: Option<serde_json::Value>,
    pub host: Option<String>,
    pub connect: Option<String>,
}

impl Named {
    pub fn broker_id(&self) -> Option<i32> {
        self.id.as_ref()?.as_i64()?.try_into().ok()
    }
}

/// It can have names that don't contain the text, so whoever shows them filters them.
#[derive(Clone, Copy)]
pub struct Found {
    pub names: Memo<Vec<Named>>,
    pub is_stale: RwSignal<bool>,
}

impl NameKind {
    /// It finds nothing for someone who may not list this kind.
    pub fn find(self, cluster: &str, typed: impl Fn() -> String + Send + Sync + 'static) -> Found {
        let (permission, call) = self.list(cluster);
        if untrack(|| session::permission_refusal_on(permission, Some(cluster), None, None)).is_some() {
            return Found { names: Memo::new(|_| Vec::new()), is_stale: RwSignal::new(false) };
        }
        // Each list of principals asks Kafka for every ACL. So the server searches only if one page can't hold them.
        let searches = RwSignal::new(!matches!(self, Self::Broker | Self::Principal));
        let page = Remote::new(Watch::Nothing, move || match searches.get() {
            true => api::with_limit(call.clone().param("search", typed().trim()), MAX_FOUND),
            false => api::with_max_limit(call.clone()),
        });
        let has_more = page.part(|page| page.next_cursor.is_some());
        Effect::watch(move || has_more.get(), move |_, _, _| searches.set(true), false);
        Found { names: page.part(|page| page.items.clone()), is_stale: page.status.is_stale }
    }

    fn list(self, cluster: &str) -> (Permission, Call<Page<Named>>) {
        fn unset<Filter: Default>() -> Filter {
            Filter::default()
        }
        let names_only = SubjectFilter { details: Some(false), ..unset() };
        match self {
            Self::Topic => {
                (Permission::DestinationRead, list_topics(cluster, &unset(), &unset(), &unset()).read_as())
            }
            Self::Group => (Permission::SubscriptionRead, list_groups(cluster, &unset(), &unset()).read_as()),
            Self::Broker => (Permission::ClusterRead, list_brokers(cluster).read_as()),
            Self::Connector => (Permission::ConnectorRead, list_connectors(cluster, &unset()).read_as()),
            Self::Subject => (Permission::SchemaRead, list_subjects(cluster, &names_only).read_as()),
            Self::Principal => (Permission::PrincipalRead, list_principals(cluster).read_as()),
        }
    }
}
