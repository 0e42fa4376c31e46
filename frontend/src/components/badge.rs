//! States, as a word with a colour.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::clusters::{Attention, HealthStatus};
use weir_model::groups::{GroupState, OffsetFlag};
use weir_model::promises::Severity;
use weir_model::status::GroupStatus;

use crate::format;

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Warning,
    Bad,
    Info,
    Neutral,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
            Self::Info => "info",
            Self::Neutral => "neutral",
        }
    }

    pub fn of_status(status: Open<GroupStatus>) -> Self {
        let Some(status) = status.known() else { return Self::Neutral };
        let calm = if status == GroupStatus::Unknown { Self::Neutral } else { Self::Good };
        status.severity().map_or(calm, |severity| Self::of_severity(Open::Known(severity)))
    }

    pub fn of_severity(severity: Open<Severity>) -> Self {
        match severity.known() {
            Some(Severity::Info) => Self::Info,
            Some(Severity::Warning) => Self::Warning,
            Some(Severity::Critical) => Self::Bad,
            None => Self::Neutral,
        }
    }

    pub fn of_health(status: Open<HealthStatus>) -> Self {
        match status.known() {
            Some(HealthStatus::Healthy) => Self::Good,
            Some(HealthStatus::Unknown) | None => Self::Neutral,
            Some(HealthStatus::Degraded) => Self::Warning,
            Some(HealthStatus::Critical) => Self::Bad,
        }
    }
}

pub fn badge(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("badge {}", tone.class())>{text.into()}</span> }.into_any()
}

/// A neutral label, such as a type.
pub fn tag(text: impl Into<String>) -> AnyView {
    view! { <span class="tag">{text.into()}</span> }.into_any()
}

pub fn health(status: Open<HealthStatus>) -> AnyView {
    badge(Tone::of_health(status), format::word(status.as_str()))
}

pub fn severity(severity: impl Into<Open<Severity>>) -> AnyView {
    let severity: Open<Severity> = severity.into();
    badge(Tone::of_severity(severity), format::word(severity.as_str()))
}

/// How many things are critical, and how many are warnings.
pub fn attention(attention: &Attention) -> AnyView {
    let Attention { critical_count, warning_count, .. } = *attention;
    let critical =
        (critical_count > 0).then(|| badge(Tone::Bad, format!("{} critical", format::count(critical_count))));
    let warnings =
        (warning_count > 0).then(|| badge(Tone::Warning, format::counted(warning_count, "warning")));
    (critical, warnings).into_any()
}

pub fn status(status: Option<impl Into<Open<GroupStatus>>>) -> AnyView {
    super::text::or_none(status.map(|status| {
        let status: Open<GroupStatus> = status.into();
        let word = if status == GroupStatus::Rebalancing { "keeps_rebalancing" } else { status.as_str() };
        badge(Tone::of_status(status), format::word(word))
    }))
}

/// Stable is not shown as good, since a stable group can be stalled. Its status says how it is doing.
pub fn group_state(state: impl Into<Open<GroupState>>) -> AnyView {
    let state: Open<GroupState> = state.into();
    let tone = match state.known() {
        Some(known) if known.is_rebalancing() => Tone::Warning,
        _ => Tone::Neutral,
    };
    badge(tone, format::word(state.as_str()))
}

/// `lost` is how many unread records retention has deleted, where that is known.
pub fn flags(flags: &[impl Copy + Into<Open<OffsetFlag>>], lost: Option<i64>) -> AnyView {
    let flags = flags.iter().map(|flag| {
        let flag: Open<OffsetFlag> = (*flag).into();
        let (tone, text, meaning) = match (flag, lost) {
            (Open::Other(word), _) => (Tone::Neutral, format::word(word), ""),
            (Open::Known(OffsetFlag::BeyondEnd), _) => {
                (Tone::Warning, "Beyond the end".into(), "A committed offset is past the end of the log.")
            }
            (Open::Known(OffsetFlag::Gone), _) => {
                (Tone::Neutral, "Topic deleted".into(), "The group has offsets for a topic that has been deleted.")
            }
            (Open::Known(OffsetFlag::BelowStart), lost) => (
                Tone::Bad,
                lost.map_or("Records lost".into(), |lost| format!("{} lost", format::count(lost))),
                "A committed offset is before the start of the log: retention removed records before the group read them.",
            ),
        };
        view! {
            <span class=format!("badge flag {}", tone.class()) title=meaning>
                {text}
            </span>
        }
    });
    flags.collect_view().into_any()
}
