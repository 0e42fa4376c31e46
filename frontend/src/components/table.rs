//! A dense table whose rows keep their elements when the data changes.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;

use super::table_fit::Fitter;
use super::{icon, table_body, when};
use crate::location;

pub trait Row: Clone + PartialEq + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Send + Sync + 'static> Row for T {}

/// Where the rows are sorted by the address's `sort`, with the default for an address that has none.
#[derive(Clone, Copy)]
pub enum Sorted {
    No,
    ByServer(&'static str),
    Here(&'static str),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(i64),
    Text(String),
}

impl Value {
    pub fn number(value: Option<impl Into<i64>>) -> Option<Self> {
        value.map(|value| Self::Number(value.into()))
    }

    pub fn text(value: Option<&String>) -> Option<Self> {
        value.cloned().map(Self::Text)
    }
}

pub struct Column<T> {
    head: Head,
    cell: Box<dyn Fn(&T) -> AnyView + Send + Sync>,
    value: Option<fn(&T) -> Option<Value>>,
}

#[derive(Clone, Copy)]
struct Head {
    title: &'static str,
    class: &'static str,
    hint: Option<&'static str>,
    sort: Option<&'static str>,
    is_title_hidden: bool,
    is_minor: bool,
    is_optional: bool,
}

impl<T> Column<T> {
    pub fn new<V: IntoView + 'static>(
        title: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        let head = Head {
            title,
            class: "",
            hint: None,
            sort: None,
            is_title_hidden: false,
            is_minor: false,
            is_optional: false,
        };
        Self { head, cell: Box::new(move |row| cell(row).into_any()), value: None }
    }

    /// A narrow column of controls, whose title is only for screen readers.
    pub fn unlabelled(title: &'static str, cell: impl Fn(&T) -> AnyView + Send + Sync + 'static) -> Self {
        let column = Self::new(title, cell);
        Self { head: Head { class: "controls", is_title_hidden: true, ..column.head }, ..column }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { head: Head { class, ..self.head }, ..self }
    }

    /// Aligned right, and sorted largest first on the first click.
    pub fn numeric(self) -> Self {
        self.class("numeric")
    }

    /// It has a line of its own, below the row's other cells.
    pub fn below(self) -> Self {
        Self { head: Head { is_title_hidden: true, ..self.head }, ..self }.class("below")
    }

    /// Left out on a phone, so that the column that matters is visible.
    pub fn minor(self) -> Self {
        Self { head: Head { is_minor: true, ..self.head }, ..self }
    }

    /// It is left out where the table lacks room for its names and figures.
    pub fn optional(self) -> Self {
        Self { head: Head { is_optional: true, is_minor: true, ..self.head }, ..self }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { head: Head { hint: Some(hint), ..self.head }, ..self }
    }

    /// Sortable by the server, under this field.
    pub fn sort(self, field: &'static str) -> Self {
        Self { head: Head { sort: Some(field), ..self.head }, ..self }
    }

    /// Sortable here.
    pub fn sort_by(self, field: &'static str, value: fn(&T) -> Option<Value>) -> Self {
        Self { value: Some(value), ..self.sort(field) }
    }
}

pub fn table<T: Row>(
    label: &'static str,
    rows: Memo<Vec<T>>,
    key: fn(&T) -> String,
    columns: Vec<Column<T>>,
    sorted: Sorted,
    empty: impl Fn() -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let heads = columns.iter().map(|column| column.head).collect();
    let columns = Arc::new(columns);
    let sort = Memo::new(move |_| match sorted {
        Sorted::No => String::new(),
        Sorted::ByServer(default) | Sorted::Here(default) => {
            location::param("sort").unwrap_or_else(|| default.into())
        }
    });
    let by_key =
        Memo::new(move |_| rows.read().iter().map(|row| (key(row), row.clone())).collect::<HashMap<_, _>>());
    let sortable = columns.clone();
    let keys =
        Memo::new(move |_| in_order(&rows.read(), &sortable, &sort.read()).into_iter().map(key).collect());
    let cells = move |key: String| {
        // A row that has just gone keeps its last value until it is removed.
        let row = Memo::new(move |last: Option<&Option<T>>| {
            by_key.read().get(&key).or(last.and_then(Option::as_ref)).cloned()
        });
        let cells = (0..columns.len()).map(|index| {
            let Head { title, class, is_minor, is_optional, .. } = columns[index].head;
            let columns = columns.clone();
            view! {
                <td class=class class:minor=is_minor class:optional=is_optional data-title=title>
                    {move || row.read().as_ref().map(&columns[index].cell)}
                </td>
            }
        });
        view! { <tr>{cells.collect_view()}</tr> }.into_any()
    };
    frame(label, heads, sort, keys, Arc::new(cells), when(move || rows.read().is_empty(), empty))
}

fn in_order<'a, T>(rows: &'a [T], columns: &[Column<T>], sort: &str) -> Vec<&'a T> {
    let field = sort.trim_start_matches('-');
    let value = columns.iter().find(|column| column.head.sort == Some(field)).and_then(|column| column.value);
    let mut valued: Vec<_> = rows.iter().map(|row| (value.and_then(|value| value(row)), row)).collect();
    valued.sort_by(|(a, _), (b, _)| compare(a.as_ref(), b.as_ref(), field != sort));
    valued.into_iter().map(|(_, row)| row).collect()
}

/// Unknown values come last in both directions, as on the server.
fn compare(a: Option<&Value>, b: Option<&Value>, descending: bool) -> Ordering {
    a.is_none().cmp(&b.is_none()).then_with(|| if descending { b.cmp(&a) } else { a.cmp(&b) })
}

fn frame(
    label: &'static str,
    heads: Vec<Head>,
    sort: Memo<String>,
    keys: Memo<Vec<String>>,
    row: table_body::Draw,
    empty: AnyView,
) -> AnyView {
    let layout = if heads.iter().any(|head| head.class == "below") { "two-rows" } else { "" };
    let scroller = NodeRef::<Div>::new();
    let fitter = StoredValue::new_local(None);
    scroller.on_load(move |scroller| fitter.set_value(Fitter::start(&scroller, layout)));
    let beside_each_other = heads.iter().filter(|head| head.class != "below").count().to_string();
    view! {
        <div class="card">
            <div
                class="table-scroll"
                node_ref=scroller
                role="group"
                aria-label=label
                tabindex="0"
                hidden=move || keys.read().is_empty()
            >
                <table aria-label=label class=layout style=("--columns", beside_each_other)>
                    <thead>
                        <tr>{heads.into_iter().map(|head| heading(head, sort)).collect_view()}</tr>
                    </thead>
                    {table_body::rows(keys, row)}
                </table>
            </div>
            {empty}
        </div>
    }
    .into_any()
}

fn heading(
    Head { title, class, hint, sort: field, is_title_hidden, is_minor, is_optional }: Head,
    sort: Memo<String>,
) -> AnyView {
    let Some(field) = field.filter(|_| !sort.read_untracked().is_empty()) else {
        return view! {
            <th scope="col" class=class class:minor=is_minor class:optional=is_optional title=hint>
                <span class:visually-hidden=is_title_hidden>{title}</span>
            </th>
        }
        .into_any();
    };
    let is_descending =
        move || sort.with(|sort| (sort.trim_start_matches('-') == field).then(|| sort.starts_with('-')));
    let flip = move |_| {
        let descending = is_descending().map_or(class == "numeric", |descending| !descending);
        location::go(&location::refiltered(&[(
            "sort",
            &format!("{}{field}", if descending { "-" } else { "" }),
        )]));
    };
    view! {
        <th
            scope="col"
            class=class
            class:minor=is_minor
            class:optional=is_optional
            title=hint
            aria-sort=move || is_descending().map(|down| if down { "descending" } else { "ascending" })
        >
            <button on:click=flip>
                {title}{move || is_descending().map(|down| if down { icon::DOWN } else { icon::UP }.view())}
            </button>
        </th>
    }
    .into_any()
}
