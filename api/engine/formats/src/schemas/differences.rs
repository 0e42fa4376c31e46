//! What differs between an older schema and a newer one, whatever their type, and how that is put in words.

use serde::{Deserialize, Serialize};
use weir_model::schemas::{DifferenceKind, SchemaDifference};

const MAX_DIFFERENCES: usize = 2000;
const MAX_DEPTH: usize = 40;
/// Two schemas that refer to their own types can have far more pairs of parts than either has parts.
const MAX_STEPS: usize = 2_000_000;

/// One difference. It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub path: String,
    pub kind: DifferenceKind,
    pub before: Option<String>,
    pub after: Option<String>,
    pub breaks_backward: bool,
    pub breaks_forward: bool,
    /// False if Weir can't tell whether it breaks anything.
    pub is_judged: bool,
    pub message: String,
}

#[derive(Default)]
pub struct Differences {
    pub found: Vec<Difference>,
    /// The comparison stopped at one of its limits, so there may be more.
    pub is_cut: bool,
    steps: usize,
    /// While this is set, it is not known what a difference does to the schema as a whole.
    pub(super) is_in_doubt: bool,
}

/// What a difference does to records. The flags say whether it breaks backward, and forward.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Harm {
    None,
    Always(bool, bool),
    /// It depends on what a record holds.
    Sometimes(bool, bool),
    /// Both sides read the other's values without an error, and take them for other values.
    Misread,
    Unknown,
}

impl Harm {
    /// The end of the sentence.
    fn consequence(self) -> &'static str {
        match self {
            Self::None | Self::Always(false, false) | Self::Sometimes(false, false) => "",
            Self::Always(true, false) => ", so old records can't be read",
            Self::Always(false, true) => ", so consumers with the old schema can't read new records",
            Self::Always(true, true) => {
                ", so old records can't be read, and consumers with the old schema can't read new ones"
            }
            Self::Sometimes(true, false) => ", so some old records may be unreadable",
            Self::Sometimes(false, true) => ", so consumers with the old schema may fail on some new records",
            Self::Sometimes(true, true) => {
                ", so some old records may be unreadable, and consumers with the old schema may fail on some \
                 new ones"
            }
            Self::Misread => ", so each schema misreads values written with the other, without an error",
            Self::Unknown => ". Weir can't tell how that affects records",
        }
    }
}

impl Differences {
    /// Whether the comparison may go on at this depth, with work of this size.
    pub(super) fn has_room(&mut self, depth: usize, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps.max(1));
        let has_room = depth <= MAX_DEPTH && self.steps <= MAX_STEPS && self.found.len() < MAX_DIFFERENCES;
        self.is_cut |= !has_room;
        has_room
    }

    /// In each of these, `clause` follows the field's name, as in "is new".
    pub(super) fn added(&mut self, path: &str, after: &str, clause: &str, harm: Harm) {
        self.push(path, DifferenceKind::Added, [None, Some(after)], clause, harm);
    }

    pub(super) fn removed(&mut self, path: &str, before: &str, clause: &str, harm: Harm) {
        self.push(path, DifferenceKind::Removed, [Some(before), None], clause, harm);
    }

    pub(super) fn changed(&mut self, path: &str, before: &str, after: &str, clause: &str, harm: Harm) {
        self.push(path, DifferenceKind::Changed, [Some(before), Some(after)], clause, harm);
    }

    /// For something that a field may have or lack, such as a default. It adds nothing if that is the same.
    pub(super) fn attribute(&mut self, path: &str, noun: &str, values: [Option<&str>; 2], harm: Harm) {
        let clause = match values {
            [before, after] if before == after => return,
            [None, Some(after)] => format!("gains the {noun} {after:.120}"),
            [Some(before), None] => format!("loses the {noun} {before:.120}"),
            [before, after] => format!(
                "has the {noun} {:.120} in place of {:.120}",
                after.unwrap_or_default(),
                before.unwrap_or_default()
            ),
        };
        let [before, after] = values.map(|value| match value {
            Some(value) => format!("{noun} {value:.200}"),
            None => format!("no {noun}"),
        });
        self.changed(path, &before, &after, &clause, harm);
    }

    fn push(
        &mut self,
        path: &str,
        kind: DifferenceKind,
        values: [Option<&str>; 2],
        clause: &str,
        harm: Harm,
    ) {
        if !self.has_room(0, 1) {
            return;
        }
        let harm = if self.is_in_doubt && harm != Harm::None { Harm::Unknown } else { harm };
        let (breaks_backward, breaks_forward) = match harm {
            Harm::Always(backward, forward) | Harm::Sometimes(backward, forward) => (backward, forward),
            Harm::Misread => (true, true),
            Harm::None | Harm::Unknown => (false, false),
        };
        let [before, after] = values.map(|value| value.map(|value| format!("{value:.200}")));
        let subject = if path.is_empty() { "The schema".to_owned() } else { format!("`{path}`") };
        self.found.push(Difference {
            path: path.to_owned(),
            kind,
            before,
            after,
            breaks_backward,
            breaks_forward,
            is_judged: harm != Harm::Unknown,
            message: format!("{subject} {clause:.600}{}.", harm.consequence()),
        });
    }
}

/// The path of a field of what `path` names.
pub(super) fn field_path(path: &str, name: &str) -> String {
    if path.is_empty() { format!("{name:.100}") } else { format!("{path}.{name:.100}") }
}

impl From<&Difference> for SchemaDifference {
    fn from(difference: &Difference) -> Self {
        let Difference { path, kind, before, after, breaks_backward, breaks_forward, is_judged, message } =
            difference.clone();
        Self {
            path,
            kind: kind.into(),
            before,
            after,
            breaks_backward,
            breaks_forward,
            judged: is_judged,
            message,
        }
    }
}
