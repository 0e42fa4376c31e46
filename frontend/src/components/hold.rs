//! The button that confirms something harmful by being held down.

use std::time::Duration;

use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent};

use super::controls;

/// The style sheet fills the button in the same time.
const HOLD: Duration = Duration::from_millis(1200);

/// `label` names what happens, with its count.
///
/// Screen readers and switches can click but not hold, so a short press offers a second button instead.
pub fn button(label: String, confirm: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    let timer = RwSignal::new(None::<TimeoutHandle>);
    let was_short = RwSignal::new(false);
    let has_fired = StoredValue::new(false);
    let press = move || {
        if timer.read_untracked().is_none() {
            has_fired.set_value(false);
            let fire = move || {
                timer.set(None);
                has_fired.set_value(true);
                confirm();
            };
            timer.set(set_timeout_with_handle(fire, HOLD).ok());
        }
    };
    let release = move || timer.try_update(Option::take).flatten().map_or((), |timer| timer.clear());
    on_cleanup(release);
    let offer_another_way = move || was_short.set(!has_fired.get_value());
    let on_key = move |key: KeyboardEvent, is_down: bool| {
        if matches!(key.key().as_str(), " " | "Enter") {
            key.prevent_default();
            if !is_down && timer.read_untracked().is_some() {
                release();
                offer_another_way();
            } else if is_down && !key.repeat() {
                press();
            }
        }
    };
    // The second button may appear under the pointer, and a double click must not reach it.
    let confirm_once = move |click: MouseEvent| {
        if click.detail() < 2 {
            confirm()
        }
    };
    let hint = controls::new_id();
    let second_label = format!("Confirm: {label}");
    let another_way = move || {
        was_short.get().then(|| {
            view! {
                "Keep holding until the button fills. If you can't hold it, use this one: "
                <button type="button" class="link" on:click=confirm_once>
                    {second_label.clone()}
                </button>
            }
        })
    };
    view! {
        <button
            type="button"
            class="hold"
            class:holding=move || timer.read().is_some()
            aria-describedby=hint.clone()
            on:pointerdown=move |pointer: PointerEvent| {
                if pointer.button() == 0 {
                    press();
                }
            }
            on:pointerup=move |_| release()
            on:pointerleave=move |_| release()
            on:pointercancel=move |_| release()
            on:blur=move |_| release()
            on:contextmenu=|menu| menu.prevent_default()
            on:click=move |_| offer_another_way()
            on:keydown=move |key| on_key(key, true)
            on:keyup=move |key| on_key(key, false)
        >
            <span>"Hold: "{label}</span>
        </button>
        <span id=hint hidden>
            "Press and hold for a second, with the pointer, Space or Enter."
        </span>
        <p class="hold-help" role="status">
            {another_way}
        </p>
    }
    .into_any()
}
