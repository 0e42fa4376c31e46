//! Chooses what to group by, and what to work out for each group.

use leptos::prelude::*;
use weir_display::filters::KnownField;
use weir_model::access::Permission;
use weir_model::counts::{BY_PARTITION, BY_TIME, MAX_DIMENSIONS, MAX_MEASURES};

use crate::components::actions::Action;
use crate::components::form::{self, Field, Form};
use crate::components::{controls, dialog, editing, keyed, when};
use crate::pages::records::{RecordBrowser, query};
use crate::{location, session};

const LABELS: [&str; MAX_DIMENSIONS] = ["Count by", "Then by", "And by"];
/// No path starts like this.
const ANOTHER: &str = "another";
const BUCKETS: [(&str, &str); 8] = [
    ("", "Automatic"),
    ("1s", "1 second"),
    ("1m", "1 minute"),
    ("5m", "5 minutes"),
    ("15m", "15 minutes"),
    ("1h", "1 hour"),
    ("6h", "6 hours"),
    ("1d", "1 day"),
];
const FUNCTIONS: [(&str, &str); 9] = [
    ("sum", "Sum"),
    ("mean", "Mean"),
    ("min", "Minimum"),
    ("max", "Maximum"),
    ("p50", "Median"),
    ("p90", "90th percentile"),
    ("p95", "95th percentile"),
    ("p99", "99th percentile"),
    ("distinct", "Distinct values"),
];

type Known = Memo<Option<Vec<KnownField>>>;

pub fn view(browser: RecordBrowser) -> AnyView {
    let known = browser.known_fields();
    let dimensions = (0..MAX_DIMENSIONS)
        .map(|index| when(move || query::list("by").len() >= index, move || dimension(index, known)));
    let bucket = || {
        let options = || {
            with_current(
                BUCKETS.map(|(word, label)| (word.into(), label.into())).into(),
                location::param("bucket"),
            )
        };
        let choose = |bucket: String| location::go(&location::refiltered(&[("bucket", &bucket)]));
        controls::select(
            "Interval",
            Signal::derive(options),
            || location::param("bucket").unwrap_or_default(),
            choose,
        )
    };
    let measures = || {
        let all = query::list("measures");
        let chip = |measure: &String| {
            let others = Vec::from_iter(all.iter().filter(|other| *other != measure).cloned()).join(",");
            controls::chip(
                measure.clone(),
                "measure",
                location::refiltered(&[("measures", &others), ("sort", "")]),
            )
        };
        all.iter().map(chip).collect_view()
    };
    let add = move || {
        editing::add_button("Add a measure", move || add_measure(known.get_untracked().unwrap_or_default()))
    };
    let refusal = session::permission_refusal_on(
        Permission::RecordExport,
        Some(&browser.cluster.read_value()),
        None,
        Some(&browser.topic.read_value()),
    );
    let save = keyed(
        || Some(query::of_counts()),
        move |_| {
            untrack(|| {
                Action::download("Save as CSV", browser.count_calls().1)
                    .unless(refusal.clone().or(browser.refusal.get()))
                    .button()
            })
        },
    );
    view! {
        <div class="toolbar" role="group" aria-label="What to count">
            {dimensions.collect_view()}
            {when(|| query::list("by").iter().any(|entry| entry == BY_TIME), bucket)}
            {measures}
            {when(|| query::list("measures").len() < MAX_MEASURES, add)}
            <span class="cluster pushed">{save}</span>
        </div>
    }
    .into_any()
}

fn with_current(mut options: Vec<(String, String)>, current: Option<String>) -> Vec<(String, String)> {
    let unknown = current.filter(|current| options.iter().all(|(known, _)| known != current));
    options.extend(unknown.map(|current| (current.clone(), current)));
    options
}

fn dimension(index: usize, known: Known) -> AnyView {
    let current = move || query::list("by").get(index).cloned();
    let options = move || {
        let fixed = [("", "Nothing"), (BY_TIME, "Time"), (BY_PARTITION, "Partition"), ("key", "Key")];
        let fields =
            known.get().unwrap_or_default().into_iter().map(|it| it.field.path).filter(|path| path != "key");
        let all = fixed
            .map(|(word, label)| (word.into(), label.into()))
            .into_iter()
            .chain(fields.map(|path| (path.clone(), path)));
        let taken = query::list("by");
        let free = all.filter(|(word, _)| !taken.contains(word) || taken.get(index) == Some(word));
        [with_current(free.collect(), current()), vec![(ANOTHER.into(), "Another field…".into())]].concat()
    };
    // A choice that only opens a form must not stay selected.
    let redraw = RwSignal::new(0);
    keyed(
        move || Some(redraw.get()),
        move |_| {
            let choose = move |entry: String| match entry == ANOTHER {
                true => {
                    ask_for_path(index);
                    *redraw.write() += 1
                }
                false => group_by(index, entry),
            };
            controls::select(
                LABELS[index],
                Signal::derive(options),
                move || current().unwrap_or_default(),
                choose,
            )
        },
    )
}

fn group_by(index: usize, entry: String) {
    let mut by = untrack(|| query::list("by"));
    by.splice(index.min(by.len())..(index + 1).min(by.len()), Some(entry).filter(|entry| !entry.is_empty()));
    let is_by_time = by.iter().any(|entry| entry == BY_TIME);
    let bucket = untrack(|| location::param("bucket")).filter(|_| is_by_time).unwrap_or_default();
    let sort = if by.first().is_some_and(|first| first == BY_TIME) { BY_TIME } else { "" };
    location::go(&location::refiltered(&[("by", &by.join(",")), ("bucket", &bucket), ("sort", sort)]));
}

const PATH_HINT: &str =
    "The field's path, such as value.items.sku or headers.source. A path can lead into the items of a list.";

fn ask_for_path(index: usize) {
    editing::open("small", "Count by another field".into(), move || {
        let path = Field::new("Path", "");
        Form::new().view(path.input(PATH_HINT), "Count", move || {
            let path = path.filled()?;
            dialog::close();
            group_by(index, path);
            Ok(())
        })
    });
}

fn add_measure(mut known: Vec<KnownField>) {
    known.sort_by_key(|it| !it.example.is_number());
    editing::open("small", "Add a measure".into(), move || {
        let function = Field::new("Measure", "");
        let field = Field::new("Field", "");
        let path = Field::new("Path", "");
        let fields = known.iter().map(|it| (it.field.path.clone(), it.field.path.clone()));
        let fields = (
            form::row([
                function.choice(FUNCTIONS),
                field.choice(fields.chain([(ANOTHER.into(), "Another field…".into())])),
            ]),
            when(move || field.is(ANOTHER), move || path.input(PATH_HINT)),
        );
        Form::new().view(fields.into_any(), "Add", move || {
            let measure = format!(
                "{}({})",
                function.text(),
                if field.is(ANOTHER) { path.filled()? } else { field.text() }
            );
            let mut measures = query::list("measures");
            measures.retain(|known| *known != measure);
            measures.push(measure);
            let href = location::refiltered(&[("measures", &measures.join(","))]);
            dialog::close();
            location::go(&href);
            Ok(())
        })
    });
}
