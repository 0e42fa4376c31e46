//! What only a source's rows have: generations, and columns that the source opens with.

use leptos::prelude::*;
use weir_client::sources::update_source;
use weir_model::access::Permission;
use weir_model::sources::{Source, SourceUpdate};

use super::query;
use crate::components::form::Form;
use crate::components::{controls, editing, when};
use crate::remote::Remote;
use crate::{location, session};

pub fn view(source: Remote<Source>) -> AnyView {
    let form = Form::new();
    let generations = source.part(|source| source.generation.unwrap_or(1));
    let generation = move || {
        let numbers = move || {
            let each = (1..=generations.get()).rev().map(|number| (number.to_string(), number.to_string()));
            Vec::from_iter([(String::new(), "All".to_owned())].into_iter().chain(each))
        };
        let choose = |number: String| location::go(&location::refiltered(&[("generation", &number)]));
        controls::select(
            "Generation",
            Signal::derive(numbers),
            || location::param("generation").unwrap_or_default(),
            choose,
        )
    };
    let may_save_columns = source.part(|source| {
        source.columns != query::fields()
            && session::permission_refusal_on(
                Permission::SourceManage,
                Some(&source.cluster),
                None,
                Some(&source.topic),
            )
            .is_none()
    });
    let keep = move |_| {
        let Some(source) = source.data.get_untracked() else { return };
        let update = SourceUpdate { columns: Some(query::fields()), ..SourceUpdate::default() };
        let call = update_source(&source.cluster, &source.name, &update).if_match(&source.version);
        editing::save(form, call, "The source now opens with these columns.");
    };
    view! {
        {when(move || generations.get() > 1, generation)}
        <button class="link" hidden=move || !may_save_columns.get() on:click=keep>
            "Save as default columns"
        </button>
        {form.alert()}
    }
    .into_any()
}
