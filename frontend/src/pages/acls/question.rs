//! Whether a principal may do something, with the entry that decides.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::acls::check_access;
use weir_model::acls::{AccessDecision, AccessQuestion, AccessVerdict, AclResourceType};

use super::addition::{OperationFields, principal};
use crate::components::form::{self, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{icon, states, when};
use crate::location;
use crate::pages::ClusterName;

pub fn view(cluster: ClusterName) -> AnyView {
    let who = Field::new("Principal", untrack(|| location::param("principal")).unwrap_or_default());
    let form = Form::new();
    let host = Field::new("Host", "");
    let name = Field::new("Name", "").sent_as("resource_name");
    let operation_fields = OperationFields::new();
    let is_named = move || operation_fields.resource_type() != AclResourceType::Cluster;
    let question = Memo::new(move |_| {
        let question = AccessQuestion {
            principal: principal(who)?,
            host: host.filled().ok(),
            operation: operation_fields.operation(),
            resource_type: operation_fields.resource_type(),
            resource_name: is_named().then(|| name.filled()).transpose()?,
        };
        Ok::<_, String>(check_access(&cluster.read_value(), &question))
    });
    let answered = RwSignal::new(None::<(Call<AccessDecision>, AccessDecision)>);
    // An answer is shown only beside the question that it answers.
    let answer = move || {
        answered
            .get()
            .filter(|(asked, _)| question.read().as_ref() == Ok(asked))
            .map(|(_, decision)| verdict(decision))
    };
    let fields = view! {
        {form::row([who.suggesting(Suggest::One(NameKind::Principal), "Such as User:billing"), host.input("Optional: the client's IP address")])}
        {operation_fields.view(&[])}
        {when(is_named, move || name.suggesting(Suggest::One(NameKind::Topic), ""))}
    };
    let asking = form.view(fields.into_any(), "Check access", move || {
        let asked = question.get()?;
        form.send(asked.clone(), move |decision| answered.set(Some((asked, decision))));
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
    let (tone, icon) = match decision.verdict.known() {
        Some(AccessVerdict::Allowed) => ("good", icon::CHECK),
        Some(AccessVerdict::Denied | AccessVerdict::NotAllowed) => ("bad", icon::STOP),
        Some(AccessVerdict::NoAcls) | None => ("warning", icon::ALERT),
    };
    let notices = decision.notices.into_iter().map(|notice| view! { <p class="dim">{notice.message}</p> });
    (states::banner(tone, icon, decision.explanation), notices.collect_view()).into_any()
}
