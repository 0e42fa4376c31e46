//! The tabs of a topic's page, each of which has its own address.

use weir_display::address::Segment;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TopicTab {
    DeadLetters,
    Partitions,
    Records,
    Profile,
    Consumers,
    Flow,
    History,
    Retention,
    Promises,
    Settings,
}

impl TopicTab {
    /// Each tab with its label and its segment of the address.
    pub const ALL: [(Self, &'static str, &'static str); 10] = [
        (Self::DeadLetters, "Dead letters", "dead-letters"),
        (Self::Partitions, "Partitions", ""),
        (Self::Records, "Records", "records"),
        (Self::Profile, "Profile", "profile"),
        (Self::Consumers, "Consumers", "consumers"),
        (Self::Flow, "Flow", "flow"),
        (Self::History, "History", "history"),
        (Self::Retention, "Retention", "retention"),
        (Self::Promises, "Risks", "promises"),
        (Self::Settings, "Settings", "config"),
    ];
}

impl Segment for TopicTab {
    fn decode(segment: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(.., known)| *known == segment).map(|(tab, ..)| tab)
    }

    fn encode(&self) -> String {
        Self::ALL.into_iter().find(|(tab, ..)| tab == self).map_or("", |(.., segment)| segment).to_owned()
    }
}
