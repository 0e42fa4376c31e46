//! The groups that read a topic, by partition.

use leptos::prelude::*;
use weir_client::topics::list_consumers;
use weir_model::groups::Consumer;

use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, lag, text};
use crate::pages::ClusterName;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, topic: &str, watch: Watch) -> AnyView {
    let list = List {
        label: "Consumers",
        what: "the consumers",
        call: list_consumers(&cluster.read_value(), topic),
        watch,
        search: Some("Filter by group"),
        filters: &[],
        sort: "name",
        key: |row: &Consumer| format!("{} {}", row.position.partition, row.group),
        empty: (
            icon::GROUPS,
            "No group reads this topic",
            "A group appears when it commits an offset here or is assigned a partition.",
        ),
    };
    list.view(().into_any(), move || {
        let browse = lag::browse_link(&cluster.read_value());
        vec![
            Column::new("Group", move |row: &Consumer| {
                text::link(&cluster.read_value(), ClusterPage::Group(row.group.clone()))
            })
            .sort("name"),
            Column::new("Partition", |row: &Consumer| row.position.partition).numeric().sort("partition"),
            Column::new("Member id", |row: &Consumer| {
                text::or_none(row.position.owners.first().map(|owner| text::identifier(&owner.member_id)))
            }),
            Column::new("Committed offset", |row: &Consumer| lag::committed(&row.position))
                .numeric()
                .sort("committed"),
            Column::new("End offset", |row: &Consumer| lag::end(&row.position)).numeric(),
            Column::new("Lag", |row: &Consumer| lag::of_partition(&row.position, lag::explained))
                .numeric()
                .sort("lag"),
            Column::unlabelled("Records", move |row: &Consumer| browse(&row.position)),
        ]
    })
}
