//! How far back a topic can be replayed, and what other limits would make of that.

use gloo_net::http::Method;
use leptos::prelude::*;
use weir_model::access::Permission;
use weir_model::changes::ChangeKind;
use weir_model::changes::topics::ConfigChange;
use weir_model::retention::{Forecast, ReplayWindow, Retention};

use crate::api::Basis;
use crate::components::actions::Action;
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{controls, editing, icon, layout, states};
use crate::pages::{ClusterName, capacity};
use crate::remote::{Remote, Watch};
use crate::route::Place;
use crate::{format, location, session};

const SUPPOSED: [&str; 2] = ["retention_ms", "retention_bytes"];

pub fn view(cluster: ClusterName, topic: String) -> AnyView {
    let path = StoredValue::new(Place::topic(&topic).path(&cluster.read_value()));
    let forecast = Remote::<Forecast>::new(Watch::Cluster(cluster.get_value()), move || {
        location::with_query(&format!("{}/retention", path.read_value()), &location::params(&SUPPOSED))
    });
    let label = "Declare a replay window";
    let refusal = untrack(|| {
        session::lacks_on(Permission::DestinationUpdate, Some(&cluster.read_value()), None, Some(&topic))
    });
    let declare = match refusal {
        Some(reason) => controls::disabled(label.into(), reason),
        None => editing::add_button(label, move || {
            let Some(shown) = forecast.data.get_untracked() else { return };
            editing::open("small", label.into(), move || declaration(path.get_value(), &shown.retention))
        }),
    };
    let loaded = states::loaded(forecast, "its retention", move || {
        view! {
            {states::notices(forecast.part(|forecast| forecast.notices.clone()))}
            {forecast.show(capacity::tiles)}
            {capacity::disks(cluster, forecast.part(|forecast| forecast.disks.clone()))}
        }
        .into_any()
    });
    view! {
        <div class="toolbar">
            <p class="dim grow">{capacity::ESTIMATED}</p>
            {declare}
        </div>
        {move || supposition(&path.read_value(), &topic)}
        {loaded}
        {layout::section("What if", ().into_any(), what_if())}
    }
    .into_any()
}

fn supposition(path: &str, topic: &str) -> AnyView {
    let set = location::params(&SUPPOSED).into_iter().map(|(name, value)| (name.replace('_', "."), value));
    let change = ConfigChange { set: Some(set.collect()), remove: None };
    let Some(words) = change
        .set
        .iter()
        .flatten()
        .map(|(name, value)| format!("{name} {value}"))
        .reduce(|a, b| format!("{a} and {b}"))
    else {
        return ().into_any();
    };
    let review = Action::preview(
        "Review this change",
        ChangeKind::ConfigChange,
        format!("{path}/config-changes"),
        change,
    );
    view! {
        {states::banner("info", icon::INFO, format!("These figures suppose {words}. Nothing has changed."))}
        <div class="toolbar">
            {review.on(None, Some(topic)).button()}
            <a class="button" href=location::changed(&SUPPOSED.map(|name| (name, "")))>
                "Back to its real limits"
            </a>
        </div>
    }
    .into_any()
}

/// `setting` says which units it takes.
fn amount(field: Field, setting: &str) -> Checked<Option<i64>> {
    let typed = Some(field.text()).filter(|typed| !typed.is_empty());
    let read = |typed: String| format::whole_number(&format::exact_setting(setting, &typed));
    typed.map(|typed| read(typed).ok_or_else(|| field.fault("give an amount as in the hint"))).transpose()
}

fn what_if() -> AnyView {
    let given = |name| untrack(|| location::param(name)).unwrap_or_default();
    let (time, size) =
        (Field::new("retention.ms", given(SUPPOSED[0])), Field::new("retention.bytes", given(SUPPOSED[1])));
    let fields = form::row([
        time.input("Such as 36h or 7d. -1 is no limit."),
        size.input("For each partition, such as 512 MiB."),
    ]);
    let form = Form::new().view(fields, "Work it out", move || {
        let [ms, bytes] = [amount(time, "ms")?, amount(size, "bytes")?]
            .map(|value| value.map(|value| value.to_string()).unwrap_or_default());
        location::go(&location::changed(&[(SUPPOSED[0], &ms), (SUPPOSED[1], &bytes)]));
        Ok(())
    });
    view! { <div class="narrow">{form}</div> }.into_any()
}

fn declaration(path: String, retention: &Retention) -> AnyView {
    let (declared, basis) =
        (retention.replay_window_ms, Basis::Version(retention.replay_window_version.clone()));
    let (form, window) =
        (Form::new(), Field::new("Replay window", declared.map(format::exact_duration).unwrap_or_default()));
    let fields = view! {
        <p class="dim">
            "How far back its owners need to be able to replay it. Weir warns when its limits keep less. Nothing changes in Kafka."
        </p>
        {window.input("Such as 36h or 7d. Leave it empty to withdraw it.")}
    };
    form.view(fields.into_any(), "Save", move || {
        let body = ReplayWindow { replay_window_ms: window.optional(Field::duration)? };
        editing::save(
            form,
            Method::PUT,
            format!("{path}/replay-window"),
            basis.clone(),
            body,
            "The replay window is saved.",
        );
        Ok(())
    })
}
