//! The KRaft quorum, with its voters and observers.

use leptos::prelude::*;
use weir_client::brokers::find_quorum;
use weir_model::brokers::{Quorum, QuorumMember, QuorumStatus};

use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{figure, icon, layout, states, text, when};
use crate::format;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let quorum = Remote::fixed(Watch::Cluster(cluster.get_value()), find_quorum(&cluster.read_value()));
    let status =
        quorum.show(|quorum| badge::badge(tone(quorum.status), format::word(quorum.status.as_str())));
    let beside = view! {
        {status}
        {states::freshness(quorum.status, quorum.part(|quorum| Some(Some(quorum.sampled_at))))}
    };
    let loaded = states::loaded(quorum, "the quorum", move || {
        let has_voters = quorum.part(|quorum| !quorum.voters.is_empty());
        let members = move || {
            let voters = members(quorum, "Voters", |quorum| &quorum.voters);
            let observers = members(quorum, "Observers", |quorum| &quorum.observers);
            view! {
                {voters}
                {observers}
            }
            .into_any()
        };
        view! {
            {quorum
                .show(|quorum| {
                    quorum
                        .reason
                        .clone()
                        .map(|reason| states::banner(tone(quorum.status).class(), icon::ALERT, reason))
                        .into_any()
                })}
            {states::notices(quorum.part(|quorum| quorum.notices.clone()))}
            {quorum.show(tiles)}
            {when(move || has_voters.get(), members)}
        }
        .into_any()
    });
    view! {
        {layout::heading(ClusterPage::Quorum.title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn tone(status: QuorumStatus) -> Tone {
    match status {
        QuorumStatus::Healthy => Tone::Good,
        QuorumStatus::Degraded => Tone::Warning,
        QuorumStatus::Lost => Tone::Bad,
        QuorumStatus::Unknown => Tone::Neutral,
    }
}

fn tiles(quorum: &Quorum) -> AnyView {
    let of_voters = |count: usize| {
        view! {
            {count}
            <span class="unit">" of "{quorum.voters.len()}</span>
        }
        .into_any()
    };
    let following: Option<Vec<_>> = quorum.voters.iter().map(|voter| voter.following).collect();
    let following = following
        .filter(|voters| !voters.is_empty())
        .map(|voters| voters.into_iter().filter(|follows| *follows).count());
    layout::tiles([
        ("Leader", text::or_unknown(quorum.leader_id.map(|id| format!("Node {id}").into_any()))),
        ("Voters following", text::or_unknown(following.map(of_voters))),
        ("Majority", text::or_unknown(quorum.majority.map(|majority| of_voters(majority as usize)))),
        ("Epoch", text::count(quorum.leader_epoch)),
        ("High watermark", text::or_unknown(quorum.high_watermark.map(IntoAny::into_any))),
    ])
}

fn members(quorum: Remote<Quorum>, title: &'static str, pick: fn(&Quorum) -> &[QuorumMember]) -> AnyView {
    let leader = quorum.part(|quorum| quorum.leader_id);
    let status = move |member: &QuorumMember| match member.following {
        _ if leader.get() == Some(member.id) => badge::badge(Tone::Good, "Leader"),
        Some(true) => badge::badge(Tone::Good, "Following"),
        Some(false) => badge::badge(Tone::Bad, "Not following"),
        None => badge::badge(Tone::Neutral, "Unknown"),
    };
    let columns = vec![
        Column::new("Node", |member: &QuorumMember| member.id),
        Column::new("Status", status),
        Column::new("Last fetch", |member: &QuorumMember| {
            text::or_unknown(member.last_fetch_at.map(text::time))
        }),
        Column::new("Log end", |member: &QuorumMember| text::or_unknown(member.log_end.map(text::code)))
            .numeric(),
        Column::new("Lag", |member: &QuorumMember| figure::count(&member.lag, "Lag behind the leader"))
            .numeric(),
    ];
    let empty = || states::empty(icon::QUORUM, "No observers", "Brokers that are not voters appear here.");
    let rows = table(
        title,
        quorum.part(move |quorum| pick(quorum).to_vec()),
        |member| member.id.to_string(),
        columns,
        Sorted::No,
        empty,
    );
    layout::section(title, ().into_any(), rows)
}
