//! The figures that changes show before they are applied. `change_kinds.rs` chooses among them.

pub mod access;
pub mod connectors;
pub mod groups;
pub mod reassignments;
pub mod republications;
pub mod schemas;
pub mod topics;
pub mod transactions;

use leptos::prelude::*;
use weir_model::changes::{ChangeKind, Preview};

use crate::change_kinds::{self, PreviewView};
use crate::components::layout;
use crate::components::table::{Column, Row, Sorted, table};
use crate::pages::ClusterName;

pub fn view(cluster: ClusterName, kind: ChangeKind, preview: Preview) -> AnyView {
    match change_kinds::of(kind).preview {
        PreviewView::Steps => ().into_any(),
        PreviewView::Figures(figures) | PreviewView::FiguresAndSteps(figures) => {
            figures(cluster, preview).into_any()
        }
    }
}

/// A titled table of rows that do not change. Without rows there is nothing.
pub fn listing<T: Row>(
    title: &'static str,
    rows: Vec<T>,
    key: fn(&T) -> String,
    columns: Vec<Column<T>>,
) -> AnyView {
    if rows.is_empty() {
        return ().into_any();
    }
    layout::section(
        title,
        ().into_any(),
        table(title, Memo::new(move |_| rows.clone()), key, columns, Sorted::No, || ().into_any()),
    )
}
