//! The records after a stalled commit that differ from their neighbours.

use leptos::prelude::*;
use weir_client::records::find_suspects;
use weir_model::access::Permission;
use weir_model::records::{Suspect, Suspects};

use super::badge::{self, Tone};
use super::{states, text};
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};
use crate::{format, location, session};

const SHOWN: usize = 3;

/// A group's committed offset on one partition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Commit {
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
}

/// Shows nothing to someone who may not read the records. `found` gets them, for a table to mark.
pub fn view(cluster: String, commit: Commit, found: RwSignal<Vec<Suspect>>) -> AnyView {
    let Commit { topic, partition, offset } = commit;
    if untrack(|| session::permission_refusal_on(Permission::RecordRead, Some(&cluster), None, Some(&topic)))
        .is_some()
    {
        return ().into_any();
    }
    let suspects = Remote::fixed(Watch::Nothing, find_suspects(&cluster, &topic, partition, offset));
    let items = suspects.part(|suspects| suspects.items.clone());
    Effect::new(move || found.set(items.get()));
    on_cleanup(move || _ = found.try_set(Vec::new()));

    let records = ClusterPage::Topic(topic, TopicTab::Records).href(&cluster);
    let line = move |suspect: &Suspect| {
        let query = [
            &super::lag::position(partition, Some(offset))[..],
            &marks(),
            &[("record", format!("{partition}-{}", suspect.offset))],
        ];
        view! {
            <li>
                {badge::badge(Tone::Warning, "Suspect")}
                <p>
                    <a href=location::with_query(&records, &query.concat())>{format!("Offset {}", suspect.offset)}</a>
                    {format!(": {}", suspect.reason)}
                </p>
            </li>
        }
    };
    let listed = suspects.show(move |Suspects { items, examined, .. }| {
        let examined = format::counted(*examined, "record");
        let note = match items.len() {
            0 => format!("Weir looked at {examined} from the committed offset onwards, and none looks unusual."),
            1 => format!("Of {examined} from the committed offset onwards, only this one looks unusual. Check the consumer's log to confirm that it fails on it."),
            count => format!("Of {examined} from the committed offset onwards, {count} look unusual. Check the consumer's log to see which one it fails on."),
        };
        view! {
            <ul class="suspects" aria-label="Suspect records" hidden=items.is_empty()>
                {items.iter().take(SHOWN).map(&line).collect_view()}
            </ul>
            <p class="dim">{note}</p>
        }
        .into_any()
    });
    let failure = move || {
        let problem = suspects.status.problem.get()?;
        Some(text::dim(format!("Weir could not look for an unusual record there. {}", problem.detail)))
    };
    (listed, failure, states::notices(suspects.part(|suspects| suspects.notices.clone()))).into_any()
}

/// The parameter that has a topic's page of records look for suspects from its offset on.
pub fn marks() -> [(&'static str, String); 1] {
    [("suspects", "true".into())]
}

/// For the row of the record at this offset.
pub fn mark(found: RwSignal<Vec<Suspect>>, offset: i64) -> Option<AnyView> {
    let reason = found.read().iter().find(|suspect| suspect.offset == offset)?.reason.clone();
    Some(view! { <span title=reason>{badge::badge(Tone::Warning, "Suspect")}" "</span> }.into_any())
}
