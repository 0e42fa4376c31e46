//! The signed-in user's own account.

use leptos::prelude::*;
use weir_client::auth::change_password;
use weir_model::Secret;
use weir_model::access::{PasswordChange, SignInMethod};

use crate::components::form::{Field, Form};
use crate::components::{editing, layout, text};
use crate::session;

pub fn view() -> AnyView {
    let facts = || {
        let session = session::current()?;
        let signs_in = match session.sign_in {
            Some(SignInMethod::SingleSignOn) => {
                format!("Through {}", session.single_sign_on.unwrap_or_default()).into_any()
            }
            Some(SignInMethod::Directory) => "With your directory password".into_any(),
            None => "With the administrator's token".into_any(),
            Some(_) => view! {
                <span class="cluster">
                    "With a password. "
                    <button
                        class="link"
                        on:click=|_| editing::open("small", "Change your password".into(), password_form)
                    >
                        "Change your password"
                    </button>
                </span>
            }
            .into_any(),
        };
        let teams = match (session.teams.is_empty(), session.sign_in) {
            (true, None) => text::dim("None. The administrator's token has every permission."),
            (true, Some(_)) => text::dim(
                "You are not in a team, so you cannot see any cluster. Ask an administrator to add you to \
                 one.",
            ),
            (false, _) => super::tags(session.teams),
        };
        Some(layout::facts([
            ("Name", session.user.into_any()),
            ("Sign-in method", signs_in),
            ("Teams", teams),
        ]))
    };
    view! { <div class="card padded">{facts}</div> }.into_any()
}

fn password_form() -> AnyView {
    let form = Form::new();
    let current = Field::new("Current password", "");
    let new = Field::new("New password", "").sent_as("password");
    let repeated = Field::new("Repeat the new password", "");
    let fields = (
        current.password("current-password", ""),
        new.password(
            "new-password",
            "Use at least 12 characters. You will be signed out of your other sessions.",
        ),
        repeated.password("new-password", ""),
    );
    form.view(fields.into_any(), "Change the password", move || {
        if new.value.get() != repeated.value.get() {
            return Err("The two passwords differ.".into());
        }
        let change = PasswordChange {
            current_password: Secret(current.value.get()),
            password: Secret(new.value.get()),
        };
        editing::save(form, change_password(&change), "Your password has changed.");
        Ok(())
    })
}
