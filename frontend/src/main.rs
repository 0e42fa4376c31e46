//! Weir's browser app. It is an ordinary client of the API, with its state in the address.

mod api;
mod change_kinds;
mod clock;
mod components;
mod dom;
mod format;
mod live;
mod location;
mod pages;
mod preferences;
mod remote;
mod route;
mod session;
mod shell;
mod tab_memory;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::app);
}
