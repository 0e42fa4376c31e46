//! Line icons on a grid of 16. They only decorate: the words beside them carry the meaning.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

pub const ALERT: Icon = Icon("M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.3v.1");
pub const ARCHIVE: Icon = Icon("M2 3h12v3H2zM3 6v7.3h10V6M6.5 8.7h3");
pub const BELL: Icon = Icon("M2.8 11.5h10.4L12 9.5v-3a4 4 0 0 0-8 0v3zM6.6 13.8h2.8");
pub const BROKERS: Icon = Icon("M2.5 2.8h11v4.2h-11zM2.5 9h11v4.2h-11zM5 4.9h.1M5 11.1h.1");
pub const CHECK: Icon = Icon("m3.2 8.4 3.2 3.2 6.4-7");
pub const CHECKLIST: Icon = Icon("m2 4.2 1.3 1.3 2.2-2.5M2 11l1.3 1.3 2.2-2.5M8.5 4.5H14M8.5 11.2H14");
pub const CLOCK: Icon = Icon("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.4");
pub const CLOSE: Icon = Icon("m4 4 8 8M12 4l-8 8");
pub const CLUSTERS: Icon = Icon("M2.5 2.5h4.5V7H2.5zM9 2.5h4.5V7H9zM2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9z");
pub const CODE: Icon = Icon("M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5");
pub const COPY: Icon = Icon("M5.8 5.8h7.7v7.7H5.8zM3.5 10.2h-1V2.5h7.7v1");
pub const CUT: Icon = Icon("M6 2v12M9 4.5h5M9 8h5M9 11.5h5M2 4.5h1M2 8h1M2 11.5h1");
pub const DISK: Icon = Icon("M3 4c0-2.6 10-2.6 10 0S3 6.6 3 4v8c0 2.6 10 2.6 10 0V4M3 8c0 2.6 10 2.6 10 0");
pub const DOWN: Icon = Icon("M8 3v10M4.5 9.5 8 13l3.5-3.5");
pub const DOWNLOAD: Icon = Icon("M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M2.8 13.5h10.4");
pub const EDIT: Icon = Icon("m10.6 2.7 2.7 2.7-7.6 7.6-3.2.5.5-3.2zM9 4.3 11.7 7");
pub const GROUPS: Icon = Icon(
    "M6 3a2.3 2.3 0 1 0 0 4.6A2.3 2.3 0 0 0 6 3zM1.8 13.3c.3-4.6 8.1-4.6 8.4 0M10.7 3.3c2.2.7 2.2 3.3 0 \
     4M12 10.1c1.3.5 2.1 1.6 2.2 3.2",
);
pub const INFO: Icon = Icon("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 7.5v3.2M8 5.3v.1");
pub const LEAVE: Icon = Icon("M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3");
pub const LOCK: Icon = Icon("M3.5 7.2h9v6.3h-9zM5.5 7.2V5a2.5 2.5 0 0 1 5 0v2.2");
pub const MENU: Icon = Icon("M2.5 4h11M2.5 8h11M2.5 12h11");
pub const MOON: Icon = Icon("M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1z");
pub const MORE: Icon = Icon("M3 7.6v.8M8 7.6v.8M13 7.6v.8");
pub const NEXT: Icon = Icon("m6 3.5 4.5 4.5L6 12.5");
pub const PAUSE: Icon = Icon("M5.5 3.5v9M10.5 3.5v9");
pub const PERSON: Icon = Icon("M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM3 13.6c.4-4.9 9.6-4.9 10 0");
pub const PLAY: Icon = Icon("m5 3.2 7.5 4.8L5 12.8z");
pub const PLUG: Icon = Icon("M6 2v3M10 2v3M3.8 5h8.4v2.3a4.2 4.2 0 0 1-8.4 0zM8 11.5V14");
pub const PLUS: Icon = Icon("M8 3v10M3 8h10");
pub const PREVIOUS: Icon = Icon("M10 3.5 5.5 8l4.5 4.5");
pub const PULSE: Icon = Icon("M1.5 8.5h3l2-5.5 3 10 2-4.5h3");
pub const QUORUM: Icon = Icon(
    "M8 2a1.8 1.8 0 1 0 0 3.6A1.8 1.8 0 0 0 8 2zM3.5 10a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM12.5 \
     10a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6zM7 5.4 4.4 10.2M9 5.4l2.6 4.8M5.3 11.8h5.4",
);
pub const REFRESH: Icon = Icon("M13.3 9A5.4 5.4 0 1 1 12.5 5M13 2v3.3H9.7");
pub const SCREEN: Icon = Icon("M2 3h12v8H2zM5.5 13.7h5");
pub const SCROLL: Icon = Icon("M3.5 2h9v12h-9zM6 5.2h4M6 8h4M6 10.8h2");
pub const SEARCH: Icon = Icon("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4l3.3 3.3");
pub const SHIELD: Icon = Icon("M8 2 3 3.8v4.1c0 3 2.1 5 5 6.1 2.9-1.1 5-3.1 5-6.1V3.8z");
pub const SKIP: Icon = Icon("m3.5 3.5 6 4.5-6 4.5zM12.5 3.5v9");
pub const SLIDERS: Icon = Icon("M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4");
pub const STOP: Icon = Icon("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM3.8 3.8l8.4 8.4");
pub const SUBSCRIPTIONS: Icon = Icon("M2 5h11.5M11 2.5 13.5 5 11 7.5M2 11h7.5M7 8.5 9.5 11 7 13.5");
pub const SUN: Icon = Icon(
    "M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4zM8 1.5v1.3M8 13.2v1.3M1.5 8h1.3M13.2 8h1.3M3.4 \
     3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
);
pub const TOPICS: Icon = Icon("M8 2.2 14 5.2 8 8.2 2 5.2zM2 8.2l6 3 6-3M2 11l6 3 6-3");
pub const TRANSACTIONS: Icon = Icon("M5 2.8H2.8v10.4H5M11 2.8h2.2v10.4H11M5.6 8.2l1.7 1.7 3.1-3.6");
pub const TRASH: Icon = Icon("M2.5 4.3h11M6 4.3V2.5h4v1.8M4 4.3l.6 9.2h6.8l.6-9.2");
pub const UNDO: Icon = Icon("M5.5 3 2.5 6l3 3M2.5 6h7.3a3.6 3.6 0 0 1 0 7.2H7");
pub const UP: Icon = Icon("M8 13V3M4.5 6.5 8 3l3.5 3.5");

impl Icon {
    pub fn view(self) -> AnyView {
        view! {
            <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
                <path d=self.0 />
            </svg>
        }
        .into_any()
    }
}

pub fn logo() -> AnyView {
    view! {
        <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
            <rect width="32" height="32" rx="8" />
            <path d="M6 10h7c5 0 3 7 8 7h5M6 16h4c5 0 3 7 8 7h8" />
        </svg>
    }
    .into_any()
}
