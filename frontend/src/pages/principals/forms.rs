//! The forms for a password and for a quota.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::principals::{preview_credential_change, preview_quota_change};
use weir_model::principals::{CredentialChange, QUOTA_KEYS, QuotaChange, QuotaEntity, ScramMechanism, limit};

use crate::components::actions;
use crate::components::form::{self, Field, Form, Suggest};
use crate::pages::ClusterName;

pub fn password(cluster: ClusterName, user: Option<String>) -> AnyView {
    let form = Form::new();
    let user = Field::new("User", user.unwrap_or_default());
    let password = Field::new("Password", "");
    let mechanism = Field::new("Mechanism", "");
    let choices = [("", "The user's current mechanisms, or SCRAM-SHA-512 for a new user")]
        .into_iter()
        .chain(ScramMechanism::ALL.iter().map(|it| (it.as_str(), it.as_str())));
    let fields = (
        user.suggesting(Suggest::User, "The name without the User: prefix."),
        password
            .password("new-password", "Use at least 12 characters. Weir never shows or stores the password."),
        mechanism.choice(choices),
    );
    form.view(fields.into_any(), "Preview", move || {
        let password = Some(password.secret().ok_or_else(|| password.fault("enter a password"))?);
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
        Field::new("IP address", "").sent_as("ip"),
    ];
    let form = Form::new();
    let key = Field::new("Limit", QUOTA_KEYS[0]);
    let value = Field::new("Value", "").sent_as("set");
    let fields = view! {
        <p class="dim">"Enter a user, a client id or both, or else an IP address. Enter <default> in a field \
            to set the default quota."</p>
        {form::row([entity[0].suggesting(Suggest::User, ""), entity[1].input(""), entity[2].input("")])}
        {key.choice(QUOTA_KEYS.map(|key| (key, key)))}
        {value.input("For a byte rate, bytes per second, such as 5 MiB. For other limits, a number. Leave it \
            empty to remove the limit.")}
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
