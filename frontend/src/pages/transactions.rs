//! Transactions that their coordinator knows, and below them hanging ones, which it does not.

use leptos::prelude::*;
use weir_client::transactions::{
    list_hanging_transactions, list_transactions, preview_hanging_transaction_abort,
    preview_transaction_abort,
};
use weir_model::changes::ChangeKind;
use weir_model::groups::OnTopic;
use weir_model::transactions::{
    HangingTransaction, HangingTransactionAbort, Transaction, TransactionAbort, TransactionFilter,
    TransactionState,
};

use super::ClusterName;
use crate::components::actions::Action;
use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::{Column, Sorted, table};
use crate::components::{controls, icon, keyed, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format};

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Transactional producers",
        what: "the transactions",
        call: list_transactions(&cluster.read_value(), &TransactionFilter::default()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by transactional id"),
        filters: &["state"],
        sort: "-urgency",
        key: |row: &Transaction| row.transactional_id.clone(),
        empty: (
            icon::TRANSACTIONS,
            "No transactional producers",
            "A producer appears when it first asks for its transactional id.",
        ),
    };
    let states = TransactionState::ALL
        .iter()
        .filter(|state| **state != TransactionState::Unknown)
        .map(|state| state.as_str());
    let list = list.view(controls::filter("state", "State", states.collect()), move || {
        let abort = move |row: &Transaction| {
            let body = TransactionAbort { transactional_id: row.transactional_id.clone() };
            let action = Action::preview(
                "Abort",
                ChangeKind::TransactionAbort,
                preview_transaction_abort(&cluster.read_value(), &body),
            );
            action
                .unless(
                    (row.state != TransactionState::Ongoing)
                        .then_some("This producer has no open transaction."),
                )
                .button()
        };
        open_columns(cluster).into_iter().chain([Column::unlabelled("Actions", abort)]).collect()
    });
    let known = view! {
        <p class="about">"The transaction coordinator tracks these producers, and aborts any transaction \
             that stays open past its timeout."</p>
        {list}
    };
    let content =
        (layout::section("Transactional producers", ().into_any(), known.into_any()), hanging(cluster));
    layout::page(
        ClusterPage::Transactions.title(),
        "While a transaction is open, read_committed consumers see nothing after its first record.",
        content.into_any(),
    )
}

pub fn open_columns(cluster: ClusterName) -> Vec<Column<Transaction>> {
    let state = |row: &Transaction| {
        let tone = if row.age_ms.is_some() { Tone::Info } else { Tone::Neutral };
        let overdue = row.overdue.then(|| badge::badge(Tone::Warning, "Past its timeout"));
        view! { <span class="cluster">{badge::badge(tone, format::word(row.state.as_str()))}{overdue}</span> }
    };
    let held = move |row: &Transaction| {
        let mut partitions = row.partitions.clone();
        partitions.sort_by(|a, b| (&a.topic, a.partition).cmp(&(&b.topic, b.partition)));
        let topics = partitions.chunk_by(|a, b| a.topic == b.topic).map(|held| {
            text::partitions_of(
                &cluster.read_value(),
                &held[0].topic,
                &held.iter().map(|held| held.partition).collect::<Vec<_>>(),
            )
        });
        text::or_none(
            (!partitions.is_empty())
                .then(|| view! { <div class="two-lines">{topics.collect_view()}</div> }.into_any()),
        )
    };
    vec![
        Column::new("Transactional id", |row: &Transaction| text::name(&row.transactional_id)).sort("name"),
        Column::new("State", state).sort("urgency"),
        Column::new("Open for", |row: &Transaction| {
            text::or_none(row.age_ms.map(|age| format::duration(age).into_any()))
        })
        .numeric()
        .sort("age"),
        Column::new("Timeout", |row: &Transaction| format::duration(row.timeout_ms))
            .numeric()
            .sort("timeout")
            .minor(),
        Column::new("Producer id", |row: &Transaction| text::code(row.producer_id))
            .numeric()
            .sort("producer_id")
            .minor(),
        Column::new("Blocked partitions", held),
    ]
}

pub fn hanging_columns(cluster: ClusterName) -> Vec<Column<HangingTransaction>> {
    vec![
        Column::new("Blocked partitions", move |row: &HangingTransaction| {
            text::partitions_of(&cluster.read_value(), &row.topic, &[row.partition])
        }),
        Column::new("From offset", |row: &HangingTransaction| text::code(row.first_offset)).numeric(),
        Column::new("Producer id", |row: &HangingTransaction| text::code(row.producer_id)).numeric(),
        Column::new("Last written", |row: &HangingTransaction| {
            text::or_unknown(row.last_written_at.map(text::time))
        })
        .minor(),
        Column::new("Why it is hanging", |row: &HangingTransaction| row.evidence.clone()).class("prose"),
    ]
}

fn hanging(cluster: ClusterName) -> AnyView {
    let searches = RwSignal::new(u32::from(untrack(|| crate::location::param("hanging")).is_some()));
    let button = view! {
        <button on:click=move |_| {
            *searches.write() += 1;
        }>{icon::SEARCH.view()}"Search for hanging transactions"</button>
    };
    let content = view! {
        <p class="about">
            "A hanging transaction is open on a partition but unknown to its coordinator, so no timeout \
             ends it. The search queries the leader of every partition, so it runs only when you start it."
        </p>
        {keyed(move || Some(searches.get()).filter(|count| *count > 0), move |_| search(cluster))}
    };
    layout::section("Hanging transactions", button.into_any(), content.into_any())
}

fn search(cluster: ClusterName) -> AnyView {
    let call = api::with_max_limit(list_hanging_transactions(&cluster.read_value(), &OnTopic::default()));
    let page = Remote::fixed(Watch::Nothing, call);
    states::loaded(page, "the hanging transactions", move || {
        let abort = move |row: &HangingTransaction| {
            let body = HangingTransactionAbort {
                topic: row.topic.clone(),
                partition: row.partition,
                producer_id: row.producer_id,
            };
            Action::preview(
                "Abort",
                ChangeKind::HangingTransactionAbort,
                preview_hanging_transaction_abort(&cluster.read_value(), &body),
            )
            .button()
        };
        let columns =
            hanging_columns(cluster).into_iter().chain([Column::unlabelled("Actions", abort)]).collect();
        let nothing = move || {
            page.show(|page| match page.total {
                Some(_) if !page.notices.is_empty() => states::empty(
                    icon::CHECK,
                    "No hanging transactions on your topics",
                    "Other topics were not searched.",
                ),
                Some(_) => {
                    states::empty(icon::CHECK, "No hanging transactions", "Every partition was searched.")
                }
                None => states::empty(
                    icon::ALERT,
                    "None found, but the search is incomplete",
                    "There may be hanging transactions. The notice above says what could not be searched.",
                ),
            })
        };
        let more = page.show(|page| {
            page.next_cursor
                .is_some()
                .then(|| text::dim("There are more hanging transactions than these."))
                .into_any()
        });
        let key = |row: &HangingTransaction| format!("{} {} {}", row.topic, row.partition, row.producer_id);
        let rows = table(
            "Hanging transactions",
            page.part(|page| page.items.clone()),
            key,
            columns,
            Sorted::No,
            nothing,
        );
        (states::notices(page.part(|page| page.notices.clone())), rows, more).into_any()
    })
}
