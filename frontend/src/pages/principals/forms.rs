//! The forms for a password and for a quota.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::principals::{preview_credential_change, preview_quota_change};
use weir_model::principals::{CredentialChange, QUOTA_KEYS, QuotaChange, QuotaEntity, ScramMechanism, limit};

use crate::components::actions;
use crate::components::form::{self, Field, Form};
use crate::pages::ClusterName;

pub fn password(cluster: ClusterName, user: Option<String>) -> AnyView {
    let form = Form::new();
    let user = Field::new("User", user.unwrap_or_default());
    let password = Field::new("Password", "");
    let mechanism = Field::new("Mechanism", "");
    let choices = [("", "Those that it has, or SCRAM-SHA-512")]
        .into_iter()
        .chain(ScramMechanism::ALL.iter().map(|it| (it.as_str(), it.as_str())));
    let fields = (
        user.input("Without User:"),
        password.password("new-password", "12 characters or more. Weir never shows or stores it."),
        mechanism.choice(choices),
    );
    form.view(fields.into_any(), "Preview", move || {
        let password = Some(password.secret().ok_or_else(|| password.fault("give one"))?);
        let request = CredentialChange {
            user: user.filled()?,
            mechanism: ScramMechanism::parse(&mechanism.text()),
            password,
            delete: None,
        };
        actions::submit(form, preview_credential_change(&cluster.read_value(), &request));
        Ok(())
    })
}

pub fn quota(cluster: ClusterName, user: Option<String>) -> AnyView {
    let entity = [
        Field::new("User", user.unwrap_or_default()),
        Field::new("Client id", ""),
        Field::new("Address", ""),
    ];
    let form = Form::new();
    let key = Field::new("Limit", QUOTA_KEYS[0]);
    let value = Field::new("Value", "");
    let fields = view! {
        <p class="dim">"Give a user, a client id or both, or else an address. Any may be <default>."</p>
        {form::row(entity.map(|field| field.input("")))}
        {key.choice(QUOTA_KEYS.map(|key| (key, key)))}
        {value.input("A second, as in 5 MiB. Leave it empty to remove the limit.")}
    };
    form.view(fields.into_any(), "Preview", move || {
        let [user, client_id, ip] = entity.map(|field| Some(field.text()).filter(|name| !name.is_empty()));
        let set = value
            .optional(|value| limit(&key.text(), &value.text()).map_err(|advice| value.fault(&advice)))?;
        let remove = set.is_none().then(|| vec![key.text()]);
        let set = set.map(|value| BTreeMap::from([(key.text(), value)]));
        let request = QuotaChange { entity: QuotaEntity { user, client_id, ip }, set, remove };
        actions::submit(form, preview_quota_change(&cluster.read_value(), &request));
        Ok(())
    })
}
