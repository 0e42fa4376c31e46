//! The stream of signals that keeps pages current.
//!
//! HTTP/1.1 gives a browser six connections, so its tabs share one stream: the last to become
//! visible holds it and relays it to the rest, and a hidden tab closes it.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{BroadcastChannel, Event, EventSource, MessageEvent};
use weir_client::clusters::stream_signals;
use weir_model::Time;
use weir_model::signals::Signal;

use crate::{api, clock, session};

/// A stream that is silent for a little over two heartbeats is opened again.
const MAX_SILENCE: Duration = Duration::from_secs(25);
const RETRY_DELAY: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub static CONNECTED: LazyLock<ArcRwSignal<bool>> = LazyLock::new(|| ArcRwSignal::new(true));

/// Called with each signal, and with None when some may have been missed.
type Listener = Box<dyn Fn(Option<&Signal>)>;

thread_local! {
    static TAB: RefCell<Tab> = RefCell::default();
    static LISTENERS: RefCell<Vec<(u64, Listener)>> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
enum Message {
    /// Another tab has opened the stream. The later claim wins.
    Claim(f64),
    Released,
    Heartbeat,
    Signal(Signal),
    /// Someone has edited what Weir stores.
    Definitions,
    /// A stream that worked is over. A session's end or a proxy does that too, so Weir may still answer.
    Ended,
    /// A stream could not be opened.
    Lost,
}

#[derive(Default)]
struct Tab {
    channel: Option<BroadcastChannel>,
    stream: Option<Stream>,
    /// When to open the stream, unless a message arrives first. None means at once.
    claim_at: Option<Time>,
    /// Another tab has taken the stream over, so a signal may have been missed.
    has_gap: bool,
}

struct Stream {
    source: EventSource,
    claim: f64,
    _handler: Closure<dyn Fn(Event)>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.source.close();
    }
}

/// Listens for as long as the calling component lives.
pub fn listen(listener: impl Fn(Option<&Signal>) + 'static) {
    let id = LISTENERS.with_borrow_mut(|listeners| {
        let id = listeners.last().map_or(0, |(last, _)| last + 1);
        listeners.push((id, Box::new(listener)));
        id
    });
    on_cleanup(move || LISTENERS.with_borrow_mut(|listeners| listeners.retain(|(known, _)| *known != id)));
}

/// Called once. The stream is open whenever somebody is signed in and the tab is visible.
pub fn start() {
    let channel = BroadcastChannel::new(&api::url(&stream_signals())).ok();
    if let Some(channel) = &channel {
        let relayed = |event: MessageEvent| {
            serde_json::from_str(&event.data().as_string().unwrap_or_default()).map_or((), receive)
        };
        channel.set_onmessage(Some(
            Closure::<dyn Fn(MessageEvent)>::new(relayed).into_js_value().unchecked_ref(),
        ));
    }
    TAB.with_borrow_mut(|tab| tab.channel = channel);
    window_event_listener(ev::pagehide, |_| release());
    window_event_listener_untyped("visibilitychange", |_| {
        check_stream();
        if !document().hidden() {
            notify(None);
        }
    });
    set_interval(check_stream, CHECK_INTERVAL);
}

fn check_stream() {
    if untrack(session::user).is_none() {
        release();
        // The stream may have been refused because nobody is signed in. The next user needs no warning.
        CONNECTED.set(true);
    } else if document().hidden() {
        release();
    } else if TAB.with_borrow(|tab| tab.claim_at.is_none_or(|time| clock::now() >= time)) {
        claim();
    }
}

fn claim() {
    let Ok(source) = EventSource::new(&api::url(&stream_signals())) else { return };
    let has_worked = Cell::new(false);
    let handler = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        let data = || serde_json::from_str(&event.dyn_ref::<MessageEvent>()?.data().as_string()?).ok();
        let message = match event.type_().as_str() {
            "error" if has_worked.get() => Message::Ended,
            "error" => Message::Lost,
            "definitions" => Message::Definitions,
            _ => data().map_or(Message::Heartbeat, Message::Signal),
        };
        has_worked.set(true);
        broadcast(&message);
        receive(message);
    });
    for name in ["signal", "definitions", "heartbeat", "error"] {
        let _ = source.add_event_listener_with_callback(name, handler.as_ref().unchecked_ref());
    }
    let claim = js_sys::Date::now() + js_sys::Math::random();
    let was_silent = TAB.with_borrow_mut(|tab| {
        tab.has_gap |= tab.claim_at.is_some();
        tab.claim_at = Some(clock::now() + MAX_SILENCE);
        tab.stream.replace(Stream { source, claim, _handler: handler }).is_some()
    });
    if was_silent {
        CONNECTED.set(false);
    }
    broadcast(&Message::Claim(claim));
}

fn release() {
    let held = TAB.with_borrow_mut(|tab| {
        tab.claim_at = None;
        tab.stream.take()
    });
    if held.is_some() {
        broadcast(&Message::Released);
    }
}

fn broadcast(message: &Message) {
    let text = serde_json::to_string(message).unwrap_or_default();
    TAB.with_borrow(|tab| tab.channel.as_ref().map(|channel| channel.post_message(&text.into())));
}

fn receive(message: Message) {
    if document().hidden() {
        return;
    }
    TAB.with_borrow_mut(|tab| {
        let (wait, is_over) = match &message {
            Message::Claim(theirs) => {
                (MAX_SILENCE, tab.stream.as_ref().is_some_and(|ours| ours.claim < *theirs))
            }
            Message::Released if tab.stream.is_none() => (Duration::ZERO, false),
            Message::Ended | Message::Lost => (RETRY_DELAY, true),
            _ => (MAX_SILENCE, false),
        };
        tab.claim_at = Some(clock::now() + wait);
        tab.has_gap |= matches!(message, Message::Claim(_) | Message::Released);
        tab.stream.take_if(|_| is_over);
    });
    match message {
        Message::Ended => session::check(),
        Message::Lost => {
            CONNECTED.set(false);
            session::check();
        }
        Message::Heartbeat | Message::Signal(_)
            if TAB.with_borrow_mut(|tab| std::mem::take(&mut tab.has_gap)) || !CONNECTED.get_untracked() =>
        {
            CONNECTED.set(true);
            notify(None);
        }
        Message::Signal(signal) => notify(Some(&signal)),
        Message::Definitions => {
            session::check();
            notify(None);
        }
        _ => {}
    }
}

fn notify(signal: Option<&Signal>) {
    LISTENERS.with_borrow(|listeners| listeners.iter().for_each(|(_, listener)| listener(signal)));
}

/// Has everything on this page read again, after an edit of its own.
pub fn refresh_all() {
    notify(None);
}
