//! What a reassignment would do to each broker.

use leptos::prelude::*;
use weir_model::placement::{BrokerShare, ReassignmentPreview};

use super::listing;
use crate::components::table::Column;
use crate::components::{layout, text};
use crate::format;
use crate::pages::ClusterName;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName, preview: ReassignmentPreview) -> AnyView {
    let sizes_unknown = preview.sizes_unknown;
    let if_known = move |figure: AnyView| if sizes_unknown { text::dim("Unknown") } else { figure };
    let tiles = layout::tiles([
        ("Data to copy", if_known(format::size_text(preview.bytes_to_move).into_any())),
        ("Throttle", format!("{}/s", format::size_text(preview.throttle_bytes_per_second)).into_any()),
        ("Minimum duration", if_known(format::duration(preview.duration_ms).into_any())),
        ("Partitions per batch", preview.batch_size.into_any()),
    ]);
    let columns = vec![
        Column::new("Broker", move |it: &BrokerShare| {
            text::link(&cluster.read_value(), ClusterPage::Broker(it.broker))
        }),
        Column::new("Rack", |it: &BrokerShare| text::or_none(it.rack.as_deref().map(text::name))).minor(),
        Column::new("Replicas", |it: &BrokerShare| {
            shift(it.replicas_before, it.replicas_after, format::count)
        })
        .numeric(),
        Column::new("Leaders", |it: &BrokerShare| shift(it.leaders_before, it.leaders_after, format::count))
            .numeric()
            .hint("Preferred leaders"),
        Column::new("Size", move |it: &BrokerShare| {
            if_known(shift(it.bytes_before, it.bytes_after, format::size_text))
        })
        .numeric(),
    ];
    (tiles, listing("Brokers, before and after", preview.brokers, |it| it.broker.to_string(), columns))
        .into_any()
}

fn shift(before: i64, after: i64, written: fn(i64) -> String) -> AnyView {
    if before == after {
        text::dim(written(before))
    } else {
        format!("{} → {}", written(before), written(after)).into_any()
    }
}
