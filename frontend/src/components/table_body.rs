//! A table's rows. Of a long table, only those near the screen are drawn.

use std::sync::Arc;

use leptos::html::Tbody;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, IntersectionObserverInit};

use super::{keyed, when};

/// Up to this many rows are all drawn, so that the browser's own search finds them.
const SHORT_ROWS: usize = 200;
const BLOCK_ROWS: usize = 10;
/// The height that is assumed until a block has been drawn once.
const ROW_PIXELS: f64 = 39.0;
const NEAR: &str = "600px 0px";

/// Draws the row that has this key.
pub(super) type Draw = Arc<dyn Fn(String) -> AnyView + Send + Sync>;

pub(super) fn rows(keys: Memo<Vec<String>>, draw: Draw) -> AnyView {
    keyed(
        move || Some(keys.read().len() > SHORT_ROWS),
        move |is_long| {
            let draw = draw.clone();
            if !is_long {
                return view! { <tbody>{all(keys, draw)}</tbody> }.into_any();
            }
            let blocks = move || 0..keys.read().len().div_ceil(BLOCK_ROWS);
            let block = move |index| block(index, keys, draw.clone());
            view! { <For each=blocks key=usize::clone children=block /> }.into_any()
        },
    )
}

fn all(keys: Memo<Vec<String>>, draw: Draw) -> AnyView {
    view! { <For each=move || keys.get() key=String::clone children=move |key| draw(key) /> }.into_any()
}

/// A few rows, or a blank of their height while they are far from the screen.
fn block(index: usize, keys: Memo<Vec<String>>, draw: Draw) -> AnyView {
    let keys = Memo::new(move |_| {
        Vec::from_iter(keys.read().iter().skip(index * BLOCK_ROWS).take(BLOCK_ROWS).cloned())
    });
    let is_drawn = RwSignal::new(index == 0);
    let row_pixels = RwSignal::new(ROW_PIXELS);
    let body = NodeRef::<Tbody>::new();
    let watch = StoredValue::new_local(None);
    let on_crossing = move |crossing: IntersectionObserverEntry| {
        let height = crossing.bounding_client_rect().height();
        if height > 0.0 {
            row_pixels.set(height / keys.read_untracked().len().max(1) as f64);
        }
        is_drawn.set(crossing.is_intersecting() || crossing.target().matches(":focus-within") == Ok(true));
    };
    body.on_load(move |body| watch.set_value(VisibilityObserver::start(&body, on_crossing)));
    let blank = move || {
        let height = move || format!("{}px", row_pixels.get() * keys.read().len() as f64);
        view! { <tr class="blank" aria-hidden="true" style:height=height></tr> }.into_any()
    };
    view! {
        <tbody node_ref=body>
            {when(move || is_drawn.get(), move || all(keys, draw.clone()))}
            {when(move || !is_drawn.get(), blank)}
        </tbody>
    }
    .into_any()
}

/// Reports when an element comes near the screen or leaves it, until it is dropped.
struct VisibilityObserver {
    observer: IntersectionObserver,
    _listener: Closure<dyn Fn(js_sys::Array)>,
}

impl VisibilityObserver {
    fn start(element: &Element, on_crossing: impl Fn(IntersectionObserverEntry) + 'static) -> Option<Self> {
        let listener = Closure::<dyn Fn(js_sys::Array)>::new(move |crossings: js_sys::Array| {
            on_crossing(crossings.at(-1).unchecked_into());
        });
        let options = IntersectionObserverInit::new();
        options.set_root_margin(NEAR);
        let observer =
            IntersectionObserver::new_with_options(listener.as_ref().unchecked_ref(), &options).ok()?;
        observer.observe(element);
        Some(Self { observer, _listener: listener })
    }
}

impl Drop for VisibilityObserver {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
