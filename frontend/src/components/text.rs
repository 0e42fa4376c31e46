//! Names, links, offsets and times.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_model::Time;

use super::{icon, toast};
use crate::route::ClusterPage;
use crate::{clock, dom, format};

/// Ticks every second, for ages.
pub static NOW: LazyLock<ArcRwSignal<Time>> = LazyLock::new(|| {
    set_interval(|| NOW.set(clock::now()), Duration::from_secs(1));
    ArcRwSignal::new(clock::now())
});

/// A link to a page, under that page's title.
pub fn link(cluster: &str, page: ClusterPage) -> AnyView {
    view! {
        <a class="name" href=page.href(cluster) title=page.title()>
            {page.title()}
        </a>
    }
    .into_any()
}

/// A name that is not a link.
pub fn name(name: &str) -> AnyView {
    view! {
        <span class="name" title=name.to_owned()>
            {format::name(name)}
        </span>
    }
    .into_any()
}

/// "orders partitions 0–3".
pub fn partitions_of(cluster: &str, topic: &str, numbers: &[i32]) -> AnyView {
    view! {
        <span class="cluster">
            {link(cluster, ClusterPage::topic(topic))}" "
            {dim(if numbers.len() == 1 { "partition " } else { "partitions " })}{format::ranges(numbers)}
        </span>
    }
    .into_any()
}

pub fn offset(offset: Option<i64>) -> AnyView {
    or_unknown(offset.map(code))
}

pub fn broker_link(cluster: &str, id: i32) -> AnyView {
    view! {
        <a href=ClusterPage::Broker(id).href(cluster) aria-label=format!("Broker {id}")>
            {id}
        </a>
    }
    .into_any()
}

pub fn dim(text: impl Into<String>) -> AnyView {
    view! { <span class="dim">{text.into()}</span> }.into_any()
}

pub fn code(text: impl Display) -> AnyView {
    view! { <code>{text.to_string()}</code> }.into_any()
}

/// A long identifier, cut to fit and whole on hover.
pub fn identifier(text: &str) -> AnyView {
    view! {
        <code class="clipped" title=text.to_owned()>
            {format::name(text)}
        </code>
    }
    .into_any()
}

/// A dash where there is nothing to show.
pub fn or_none(view: Option<AnyView>) -> AnyView {
    view.unwrap_or_else(|| {
        view! {
            <span class="dim" role="img" aria-label="None">
                "–"
            </span>
        }
        .into_any()
    })
}

/// Says so where there is something, but Weir could not read it.
pub fn or_unknown(view: Option<AnyView>) -> AnyView {
    view.unwrap_or_else(|| dim("Unknown"))
}

pub fn count(value: Option<impl Into<i64>>) -> AnyView {
    or_unknown(value.map(|value| format::count(value.into()).into_any()))
}

/// A bar that is as long as `part` is of `whole`, beside its label.
pub fn bar(part: i64, whole: i64, label: String) -> AnyView {
    let width = format!("{}%", part as f64 * 100.0 / whole.max(1) as f64);
    view! { <span class="share-bar"><span aria-hidden="true"><i style:width=width></i></span>{label}</span> }
        .into_any()
}

pub fn time(time: Time) -> AnyView {
    on_clock(time, format::clock(time))
}

/// A record's time, to the millisecond.
pub fn record_time(time: Time) -> AnyView {
    on_clock(time, format::exact_clock(time))
}

fn on_clock(time: Time, (clock, zone): (String, String)) -> AnyView {
    view! { <time datetime=time.to_rfc3339()>{clock}" "<span class="unit">{zone}</span></time> }.into_any()
}

/// "4 s ago". Call it where a change of signals redraws it, and it keeps counting.
pub fn age(time: Time) -> AnyView {
    let seconds = (NOW.get() - time).num_seconds();
    let text = if seconds < 1 {
        "just now".into()
    } else {
        format!("{} ago", format::duration(chrono::TimeDelta::seconds(seconds).num_milliseconds()))
    };
    let (clock, zone) = format::clock(time);
    view! {
        <time datetime=time.to_rfc3339() title=format!("{clock} {zone}")>
            {text}
        </time>
    }
    .into_any()
}

/// Copies what `text` gives, and says that `what` has been copied.
pub fn copy(what: &'static str, text: String) {
    spawn_local(async move {
        toast::show(if dom::copy(&text).await {
            format!("Copied the {what}.")
        } else {
            "The browser did not allow copying.".into()
        });
    });
}

pub fn copy_button(what: &'static str, text: impl Fn() -> String + 'static) -> AnyView {
    let label = format!("Copy the {what}");
    view! {
        <button
            class="quiet square"
            aria-label=label.clone()
            title=label
            on:click=move |_| copy(what, text())
        >
            {icon::COPY.view()}
        </button>
    }
    .into_any()
}
