//! States, as a word with a colour.

use leptos::prelude::*;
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

    pub fn of_status(status: GroupStatus) -> Self {
        let calm = if status == GroupStatus::Unknown { Self::Neutral } else { Self::Good };
        status.severity().map_or(calm, Self::of_severity)
    }

    pub fn of_severity(severity: Severity) -> Self {
        match severity {
            Severity::Info => Self::Info,
            Severity::Warning => Self::Warning,
            Severity::Critical => Self::Bad,
        }
    }

    pub fn of_health(status: HealthStatus) -> Self {
        match status {
            HealthStatus::Healthy => Self::Good,
            HealthStatus::Unknown => Self::Neutral,
            HealthStatus::Degraded => Self::Warning,
            HealthStatus::Critical => Self::Bad,
        }
    }
}

pub fn badge(tone: Tone, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("badge {}", tone.class())>{text.into()}</span> }.into_any()
}

/// A label that is no judgement, such as a type.
pub fn tag(text: impl Into<String>) -> AnyView {
    view! { <span class="tag">{text.into()}</span> }.into_any()
}

pub fn health(status: HealthStatus) -> AnyView {
    badge(Tone::of_health(status), format::word(status.as_str()))
}

pub fn severity(severity: Severity) -> AnyView {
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

pub fn status(status: Option<GroupStatus>) -> AnyView {
    super::text::or_none(status.map(|status| {
        let word = if status == GroupStatus::Rebalancing { "keeps_rebalancing" } else { status.as_str() };
        badge(Tone::of_status(status), format::word(word))
    }))
}

pub fn group_state(state: GroupState) -> AnyView {
    let tone = match state {
        GroupState::Stable => Tone::Good,
        _ if state.is_rebalancing() => Tone::Warning,
        _ => Tone::Neutral,
    };
    badge(tone, format::word(state.as_str()))
}

/// `lost` is how many records retention has taken, where that is known.
pub fn flags(flags: &[OffsetFlag], lost: Option<i64>) -> AnyView {
    let flags = flags.iter().map(|flag| {
        let (tone, text, meaning) = match (flag, lost) {
            (OffsetFlag::BeyondEnd, _) => {
                (Tone::Warning, "Beyond the end".into(), "A commit is past the end of the log.")
            }
            (OffsetFlag::Gone, _) => {
                (Tone::Neutral, "Gone".into(), "The group has offsets for a topic that has been deleted.")
            }
            (OffsetFlag::BelowStart, lost) => (
                Tone::Bad,
                lost.map_or("Records lost".into(), |lost| format!("{} lost", format::count(lost))),
                "A commit is below the log start: retention removed records before the group read them.",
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
