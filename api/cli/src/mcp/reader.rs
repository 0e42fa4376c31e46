//! The tools' only way to Weir. It sends what reads and what previews, and nothing else.

use serde::de::DeserializeOwned;
use weir_client::{Call, Method, clusters};
use weir_model::changes::{Change, is_preview_route};
use weir_model::{ListQuery, Page};

use crate::api::Api;
use crate::exit::{Exit, Result};

pub const PAGE_SIZE: i64 = 20;

pub struct Reader<'a>(&'a Api);

impl<'a> Reader<'a> {
    pub fn new(api: &'a Api) -> Self {
        Self(api)
    }

    pub fn read<T: DeserializeOwned>(&self, call: Call<T>) -> Result<T> {
        self.send_if(call.request.method == Method::Get, call)
    }

    pub fn page<T: DeserializeOwned>(&self, call: Call<Page<T>>, query: ListQuery) -> Result<Page<T>> {
        self.read(call.page(&ListQuery { limit: Some(PAGE_SIZE), ..query }))
    }

    pub fn preview(&self, call: Call<Change>) -> Result<Change> {
        self.send_if(only_previews(&call), call)
    }

    fn send_if<T: DeserializeOwned>(&self, is_harmless: bool, call: Call<T>) -> Result<T> {
        if is_harmless {
            self.0.send(call)
        } else {
            Err(Exit::Denied.because("weir mcp only reads and previews"))
        }
    }

    /// The cluster that a tool was given, or else the one that the server was, or else the only one.
    pub fn cluster(&self, named: Option<String>) -> Result<String> {
        if let Some(name) = named.filter(|name| !name.is_empty()) {
            return Ok(name);
        }
        self.0.cluster().map(str::to_owned).or_else(|failure| {
            if !matches!(failure.exit, Exit::Invalid) {
                return Err(failure);
            }
            let names = self.0.list(clusters::list_clusters())?.items.into_iter().map(|cluster| cluster.name);
            Err(Exit::Invalid.because(format!("cluster: choose one of {}", Vec::from_iter(names).join(", "))))
        })
    }

    /// The whole address of a page of the app.
    pub fn link(&self, page: &str) -> String {
        format!("{}{page}", self.0.url())
    }

    pub fn link_to(&self, change: &Change) -> String {
        self.0.change_page(&change.cluster, &change.id)
    }
}

/// A name is one segment of the path, so only the route decides the last.
fn only_previews(call: &Call<Change>) -> bool {
    let path = &call.request.path;
    path.rfind('/').is_some_and(|last| is_preview_route(&path[last..]))
}

#[cfg(test)]
mod tests {
    use weir_client::{changes, groups};
    use weir_model::changes::{Apply, NoFields, Review};

    use super::*;

    #[test]
    fn neither_an_apply_nor_an_approval_passes_for_a_preview() {
        let apply = Apply { when: None, wait_seconds: None, reason: None };
        assert!(only_previews(&groups::preview_group_deletion("eu", "a..b/apply", &NoFields {})));
        assert!(!only_previews(&changes::apply_change("eu", "7/deletions", &apply)));
        assert!(!only_previews(&changes::approve_change("eu", "7", &Review { reason: None })));
    }
}
