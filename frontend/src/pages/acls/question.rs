//! Whether a principal may do something, with the entry that decides.

use leptos::prelude::*;
use weir_model::acls::{AccessDecision, AccessVerdict, AclResourceType};

use super::addition::{Deed, principal};
use crate::components::form::{self, Field, Form};
use crate::components::{icon, states, when};
use crate::pages::ClusterName;
use crate::route;
use crate::{api, location};

pub fn view(cluster: ClusterName) -> AnyView {
    let who = Field::new("Principal", untrack(|| location::param("principal")).unwrap_or_default());
    let (form, host, name, deed) = (Form::new(), Field::new("Host", ""), Field::new("Name", ""), Deed::new());
    let is_named = move || deed.resource_type() != AclResourceType::Cluster;
    let question = Memo::new(move |_| {
        let query = [
            ("principal", principal(who)?),
            ("host", host.text()),
            ("operation", deed.operation().as_str().to_owned()),
            ("resource_type", deed.resource_type().as_str().to_owned()),
            ("resource_name", if is_named() { name.filled()? } else { String::new() }),
        ];
        Ok::<_, String>(location::with_query(&route::under(&cluster.read_value(), "acl-decision"), &query))
    });
    let answered = RwSignal::new(None::<(String, AccessDecision)>);
    // An answer is shown only beside the question that it answers.
    let answer = move || {
        answered
            .get()
            .filter(|(asked, _)| question.read().as_ref() == Ok(asked))
            .map(|(_, decision)| verdict(decision))
    };
    let fields = view! {
        {form::row([who.input("Such as User:billing"), host.input("Optional: the client's IP address")])}
        {deed.view(&[])}
        {when(is_named, move || name.input(""))}
    };
    let asking = form.view(fields.into_any(), "Ask", move || {
        let (path, asked) = (question.get()?, question.get()?);
        form.send(async move { api::get(&path, None).await }, move |decision| {
            answered.set(Some((asked, decision)))
        });
        Ok(())
    });
    view! {
        {asking}
        <div class="stack" aria-live="polite">
            {answer}
        </div>
    }
    .into_any()
}

fn verdict(decision: AccessDecision) -> AnyView {
    let (tone, icon) = match decision.verdict {
        AccessVerdict::Allowed => ("good", icon::CHECK),
        AccessVerdict::Denied | AccessVerdict::NotAllowed => ("bad", icon::STOP),
        AccessVerdict::NoAcls => ("warning", icon::ALERT),
    };
    let notices = decision.notices.into_iter().map(|notice| view! { <p class="dim">{notice.message}</p> });
    (states::banner(tone, icon, decision.explanation), notices.collect_view()).into_any()
}
