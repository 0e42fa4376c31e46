//! Finds a group or topic by name in any cluster.

use weir_base::paging::{self, Listed, Search, SortValue};
use weir_base::{Result, Scope};
use weir_model::clusters::{HitType, SearchHit};
use weir_model::{ListQuery, Notice, Page};

use crate::clusters::Clusters;

struct Hit<'a> {
    cluster: &'a str,
    kind: HitType,
    name: &'a str,
    search: &'a Search,
}

impl Listed for Hit<'_> {
    const FIELDS: &'static [&'static str] = &["match"];
    const DEFAULT_SORT: &'static str = "match";

    fn identity(&self) -> (&str, &str, i32) {
        (self.name, self.cluster, self.kind as i32)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(self.search.distance(self.name))
    }

    fn matches(&self, search: &Search) -> bool {
        search.finds(self.name)
    }
}

impl Clusters {
    pub async fn search(&self, scope: &Scope, query: &ListQuery) -> Result<Page<SearchHit>> {
        let clusters = self.visible(scope).await;
        let search = Search::of(query);
        let samples: Vec<_> = clusters
            .iter()
            .map(|cluster| (cluster, scope.on(&cluster.name), cluster.latest_sample()))
            .collect();
        let mut hits = Vec::new();
        let mut notices = Vec::new();
        for (cluster, scope, sample) in &samples {
            let doubt = match sample {
                None => Some(cluster.why_not_sampled()),
                Some(sample) => sample.count_of_groups(0).reason,
            };
            let cluster = &cluster.name;
            notices.extend(doubt.map(|why| {
                Notice::new("search_incomplete", format!("Results from {cluster} may be missing. {why}"))
            }));
            let Some(sample) = sample else { continue };
            let hit = |kind, name| Hit { cluster, kind, name, search: &search };
            hits.extend(sample.visible_groups(scope).map(|group| hit(HitType::Group, &group.listing.name)));
            hits.extend(sample.visible_topics(scope).map(|topic| hit(HitType::Topic, &topic.metadata.name)));
        }
        let present = |hit: &Hit| SearchHit {
            cluster: hit.cluster.to_owned(),
            kind: hit.kind,
            name: hit.name.to_owned(),
        };
        let mut page = paging::page(hits, query, present)?;
        page.sampled_at = samples.iter().filter_map(|(_, _, sample)| Some(sample.as_ref()?.taken_at)).min();
        page.notices.extend(notices);
        Ok(page)
    }
}
