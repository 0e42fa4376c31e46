//! Signing in and out, and one's own password.

use weir_model::access::{PasswordChange, Session, Setup, SignIn, SignOnStart};

use crate::Redirect;

endpoints! {
    Get "/auth/session"
    find_session() -> Session;

    Post "/auth/setup"
    set_up() body(Setup) -> Session;

    Post "/auth/sign-in"
    sign_in() body(SignIn) -> Session;

    Get "/auth/oidc/start"
    start_sign_on() query(start: SignOnStart) -> Redirect;

    Post "/auth/sign-out"
    sign_out() -> ();

    Post "/account/password"
    change_password() body(PasswordChange) -> ();
}
