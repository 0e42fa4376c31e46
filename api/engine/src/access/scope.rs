use weir_model::access::Permission;

use crate::{Error, ErrorKind, Result};

/// What a caller may do, and which names exist as far as they can tell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    pub permissions: Vec<Permission>,
    pub clusters: Names,
    pub topics: Names,
    pub groups: Names,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Names {
    All,
    Prefixed(Vec<String>),
}

impl Scope {
    pub fn everything() -> Self {
        Self {
            permissions: Permission::ALL.to_vec(),
            clusters: Names::All,
            topics: Names::All,
            groups: Names::All,
        }
    }

    /// Whether none of the names in a change is hidden.
    pub(crate) fn sees_all(&self, group: Option<&str>, topics: &[String]) -> bool {
        group.is_none_or(|group| self.groups.contains(group))
            && topics.iter().all(|topic| self.topics.contains(topic))
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.permissions.contains(&permission) {
            return Ok(());
        }
        let detail =
            format!("This needs the permission {}. Ask an administrator for it.", permission.as_str());
        Err(Error::new(ErrorKind::Forbidden, "forbidden", detail))
    }
}

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Prefixed(prefixes) => prefixes.iter().any(|prefix| name.starts_with(prefix)),
        }
    }
}
