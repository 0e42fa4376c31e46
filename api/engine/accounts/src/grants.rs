//! A team's grant of one role on some names, and the rights that it gives.

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::access::{NameKind, checked_patterns, is_unlimited};
use weir_model::access::{EVERY_NAME, Entitlement, Grant, Permission};
use weir_model::patterns::Named;

use crate::roles::ADMINISTRATOR_ROLE;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredGrant {
    pub role: String,
    pub clusters: Vec<String>,
    topics: Vec<String>,
    groups: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    connectors: Vec<String>,
}

impl StoredGrant {
    /// `index` is the grant's place in the request, which an error names.
    pub fn checked(
        index: usize,
        Grant { role, clusters, topics, groups, connectors }: &Grant,
    ) -> Result<Self> {
        let checked =
            |field, named, patterns| checked_patterns(&format!("grants[{index}].{field}"), named, patterns);
        Ok(Self {
            role: role.clone(),
            clusters: checked("clusters", Named::Plainly, clusters)?,
            topics: checked("topics", Named::Plainly, topics)?,
            groups: checked("groups", Named::Freely, groups)?,
            connectors: checked("connectors", Named::Freely, connectors)?,
        })
    }

    pub fn of_administrators() -> Self {
        let every = vec![EVERY_NAME.to_owned()];
        Self {
            role: ADMINISTRATOR_ROLE.into(),
            clusters: every.clone(),
            topics: every.clone(),
            groups: every,
            connectors: Vec::new(),
        }
    }

    pub fn administers(&self) -> bool {
        self.role == ADMINISTRATOR_ROLE && is_unlimited(&self.entitlement(Vec::new()))
    }

    pub fn present(&self) -> Grant {
        let Self { role, clusters, topics, groups, connectors } = self.clone();
        Grant { role, clusters, topics, groups, connectors }
    }

    pub fn patterns(&self, kind: NameKind) -> &[String] {
        match kind {
            NameKind::Topic => &self.topics,
            NameKind::Group => &self.groups,
            NameKind::Connector => &self.connectors,
        }
    }

    /// What the grant gives, if its role has these permissions.
    pub fn entitlement(&self, permissions: Vec<Permission>) -> Entitlement {
        let Self { clusters, topics, groups, connectors, .. } = self.clone();
        let mut given = Entitlement { permissions, clusters, topics, groups, connectors };
        // Whoever manages Weir can grant themselves any name. So a limited grant can't include that, and a grant
        // that does include it covers every connector.
        if !is_unlimited(&given) {
            given.permissions.retain(|permission| !permission.is_about_weir());
        }
        if given.permissions.contains(&Permission::Administer) {
            given.connectors = vec![EVERY_NAME.to_owned()];
        }
        if given.connectors.is_empty() {
            given.permissions.retain(|permission| !permission.is_about_connectors());
        }
        given
    }
}

/// A team's version is made from this text, so it has connectors only if there are any.
pub(crate) fn describe_patterns(
    clusters: &[String],
    topics: &[String],
    groups: &[String],
    connectors: &[String],
) -> String {
    let lists = [("clusters", clusters), ("topics", topics), ("groups", groups)]
        .into_iter()
        .chain((!connectors.is_empty()).then_some(("connectors", connectors)));
    Vec::from_iter(lists.map(|(noun, patterns)| format!("{noun} [{}]", patterns.join(", ")))).join(", ")
}

#[cfg(test)]
mod tests {
    use weir_base::database::{from_stored, to_stored};

    use super::*;

    #[test]
    fn a_released_grant_is_stored_the_same_and_gains_nothing_on_connectors() {
        let released = br#"{"v1":{"role":"operator","clusters":["*"],"topics":["*"],"groups":["*"]}}"#;
        let grant: StoredGrant = from_stored(released).unwrap();
        assert_eq!(to_stored(&grant).unwrap(), released);
        let given = grant.entitlement(vec![Permission::ChangeRead, Permission::ConnectorOperate]);
        assert_eq!((given.permissions, given.connectors.len()), (vec![Permission::ChangeRead], 0));
    }

    #[test]
    fn the_administrator_role_covers_every_connector_only_where_it_manages_weir() {
        let whole = StoredGrant::of_administrators();
        let given = whole.entitlement(Permission::ALL.to_vec());
        assert!(whole.administers() && given.permissions == Permission::ALL);
        assert_eq!(given.connectors, [EVERY_NAME]);

        let limited = StoredGrant { clusters: vec!["test".into()], ..whole };
        let given = limited.entitlement(Permission::ALL.to_vec());
        assert!(!limited.administers() && !given.gives(Permission::ConnectorRead, None));
    }
}
