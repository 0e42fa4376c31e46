//! A new service account in one flow. Its quota, its ACLs and its password are each an ordinary change.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use leptos::prelude::*;
use weir_client::Call;
use weir_client::acls::preview_acl_change;
use weir_client::changes::{apply_change, find_change};
use weir_client::principals::{find_principal, preview_credential_change, preview_quota_change};
use weir_model::acls::{AclChange, WILDCARD};
use weir_model::changes::{Apply, Change, ChangeState};
use weir_model::principals::{CredentialChange, QuotaChange, QuotaEntity, ScramMechanism, limit};
use weir_model::{Problem, Secret};

use crate::components::form::{self, Checked, Field, Form};
use crate::components::{controls, drafts, hold, icon, keyed, states, text};
use crate::pages::ClusterName;
use crate::pages::acls::client_access::{CLIENTS, ClientAccess};
use crate::pages::changes::detail::{brief, has_ended};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, live};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const CREATE: &str = "Create the service account";

#[derive(Clone, Copy)]
struct Fields {
    user: Field,
    password: Field,
    mechanism: Field,
    client: Field,
    access: ClientAccess,
    quotas: [(&'static str, Field); 2],
}

#[derive(Clone)]
struct Previewed {
    principal: String,
    generated_password: Option<String>,
    changes: Vec<Change>,
}

pub fn view(cluster: ClusterName) -> AnyView {
    let form = Form::new();
    let fields = Fields::new();
    let previewed = RwSignal::new(None::<Previewed>);
    let asking = form.view(fields.view(), "Preview", move || {
        let user = fields.user.filled()?.trim_start_matches("User:").to_owned();
        let typed = fields.password.secret();
        let password =
            typed.clone().or_else(random_password).ok_or_else(|| fields.password.fault("enter one"))?;
        let generated_password = typed.is_none().then(|| password.0.clone());
        let calls = fields.previews(&cluster.read_value(), &user, password)?;
        let principal = format!("User:{user}");
        let previewing = preview_all(cluster.get_value(), principal.clone(), calls);
        form.wait_for(previewing, move |changes| {
            previewed.set(Some(Previewed { principal, generated_password, changes }))
        });
        Ok(())
    });
    let reviewing = keyed(
        move || Some(previewed.read().as_ref()?.changes.last()?.id.clone()),
        move |_| {
            previewed
                .get_untracked()
                .map(|shown| review(cluster, shown, move || previewed.set(None)))
                .into_any()
        },
    );
    view! { <div hidden=move || previewed.read().is_some()>{asking}</div>{reviewing} }.into_any()
}

fn random_password() -> Option<Secret> {
    let mut bytes = [0; 24];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(Secret(BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

impl Fields {
    fn new() -> Self {
        Self {
            user: Field::new("User name", "").sent_as("user"),
            password: Field::new("Password", ""),
            mechanism: Field::new("Mechanism", "SCRAM-SHA-512"),
            client: Field::new("Give it the ACLs of", "consumer"),
            access: ClientAccess::new(),
            quotas: [
                ("producer_byte_rate", Field::new("Produce quota", "")),
                ("consumer_byte_rate", Field::new("Consume quota", "")),
            ],
        }
    }

    fn view(self) -> AnyView {
        let quota_hint = "Optional. Bytes per second on each broker, such as 5 MiB.";
        (
            form::row([
                self.user.input("The name that the application signs in to Kafka with."),
                self.password.password("new-password", "Leave this empty to have one generated."),
                self.mechanism.choice(ScramMechanism::ALL.iter().map(|it| (it.as_str(), it.as_str()))),
            ]),
            self.client.choice(CLIENTS.into_iter().chain([("none", "Nothing: add no ACLs")])),
            keyed(move || Some(self.client.text()), move |client| self.access.view(&client).into_any()),
            form::row(self.quotas.map(|(_, field)| field.input(quota_hint))),
        )
            .into_any()
    }

    /// The password comes last, so that the account can't connect before its limits are in place.
    fn previews(self, cluster: &str, user: &str, password: Secret) -> Checked<Vec<Call<Change>>> {
        let acls = self.access.acls(&self.client.text(), &format!("User:{user}"), WILDCARD)?;
        let mut limits = BTreeMap::new();
        for (key, field) in self.quotas {
            let read = |field: Field| {
                limit(key, &field.text()).map_err(|_| field.fault("enter a size, such as 5 MiB"))
            };
            limits.extend(field.optional(read)?.map(|value| (key.to_owned(), value)));
        }
        let mut calls = Vec::new();
        if !limits.is_empty() {
            let entity = QuotaEntity { user: Some(user.to_owned()), client_id: None, ip: None };
            calls.push(preview_quota_change(
                cluster,
                &QuotaChange { entity, set: Some(limits), remove: None },
            ));
        }
        if !acls.is_empty() {
            calls.push(preview_acl_change(cluster, &AclChange { add: Some(acls), remove: None }));
        }
        let mechanism = ScramMechanism::parse(&self.mechanism.text());
        let credential =
            CredentialChange { user: user.to_owned(), mechanism, password: Some(password), delete: None };
        calls.push(preview_credential_change(cluster, &credential));
        Ok(calls)
    }
}

/// It refuses a user who exists, since a new password would lock that user's clients out.
async fn preview_all(
    cluster: String,
    principal: String,
    calls: Vec<Call<Change>>,
) -> Result<Vec<Change>, Problem> {
    let known = api::send(find_principal(&cluster, &principal)).await?;
    if known.credentials.is_some_and(|credentials| !credentials.is_empty()) {
        let detail = format!(
            "user: {principal} already exists. Choose another name, or change that user on its own page."
        );
        return Err(api::problem("exists", detail));
    }
    let mut changes = Vec::new();
    for call in calls {
        changes.push(api::send(call).await?);
    }
    // After an attempt that stopped halfway, the quota or the ACLs are already there.
    changes.retain(|change| change.blockers.iter().all(|blocker| blocker.code != "nothing_to_do"));
    Ok(changes)
}

/// It stops at the first change that does not take effect, and goes on past one that waits for approval.
async fn apply_all(changes: Vec<Remote<Change>>) -> Result<(), Problem> {
    for change in changes {
        let Some(previewed) = change.data.try_get_untracked().flatten() else { break };
        let apply = Apply { when: None, wait_seconds: None, reason: None };
        // Without an answer, only reading the change again shows whether it was applied.
        let read_again = |_: &Problem| _ = (!change.data.is_disposed()).then(|| change.refresh());
        let sent = api::send(apply_change(&previewed.cluster, &previewed.id, &apply))
            .await
            .inspect_err(read_again)?;
        let has_failed = has_ended(&sent) && sent.state != ChangeState::Applied;
        if !change.data.is_disposed() {
            change.replace(sent);
        }
        if has_failed {
            return Err(api::problem(
                "stopped",
                "A change did not succeed, so the later ones were not sent.".into(),
            ));
        }
    }
    Ok(())
}

fn review(
    cluster: ClusterName,
    previewed: Previewed,
    edit: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let form = Form::new();
    let Previewed { principal, generated_password, changes } = previewed;
    let refusal = changes.iter().find_map(|change| {
        change.apply_refusal.clone().or(change.blockers.first().map(|blocker| blocker.message.clone()))
    });
    let needs_holding = changes.iter().any(|change| change.confirmation.is_some());
    let changes = StoredValue::new(Vec::from_iter(changes.into_iter().map(|change| {
        let followed = Remote::fixed(Watch::Nothing, find_change(&change.cluster, &change.id));
        followed.replace(change);
        let is_under_way = followed.part(|change| drafts::is_confirmed(change) && !has_ended(change));
        followed.poll(POLL_INTERVAL, move || is_under_way.get_untracked());
        followed
    })));
    let is_sent = Memo::new(move |_| {
        let of_password = changes.read_value().last().and_then(|change| change.data.get());
        of_password.is_some_and(|change| drafts::is_confirmed(&change))
    });
    let create = move || form.wait_for(apply_all(changes.get_value()), |()| live::refresh_all());
    let foot = keyed(
        move || Some(is_sent.get()),
        move |is_sent| {
            if is_sent {
                return outcome(cluster, &principal, generated_password.clone());
            }
            let button = match refusal.clone() {
                Some(reason) => controls::disabled(CREATE.into(), reason),
                None if needs_holding => hold::button(CREATE.into(), create),
                None => {
                    view! { <button class="primary" on:click=move |_| create()>{CREATE}</button> }.into_any()
                }
            };
            view! { <div class="toolbar"><button class="push" on:click=move |_| edit()>"Edit"</button>{button}</div> }.into_any()
        },
    );
    view! {
        <div class="stack" aria-busy=move || form.is_sending.get().to_string()>
            {changes.get_value().into_iter().map(|change| brief(cluster, change)).collect_view()}
            {form.alert()}
            {foot}
        </div>
    }
    .into_any()
}

fn outcome(cluster: ClusterName, principal: &str, generated_password: Option<String>) -> AnyView {
    let password = generated_password.map(|password| {
        view! {
            {states::banner("good", icon::CHECK, "Copy the password now. Weir does not keep it, and can't show it again.".into())}
            <p class="cluster secret">
                <code>{password.clone()}</code>
                {text::copy_button("password", move || password.clone())}
            </p>
        }
    });
    let page = ClusterPage::Principal(principal.to_owned()).href(&cluster.read_value());
    // The changes above fill the dialog, and the password is shown only once.
    let foot = NodeRef::<leptos::html::Div>::new();
    foot.on_load(|foot| request_animation_frame(move || foot.scroll_into_view_with_bool(false)));
    view! {
        {password}
        <div class="toolbar" node_ref=foot>
            <a class="button push" href=page>"Open "{principal.to_owned()}</a>
        </div>
    }
    .into_any()
}
