//! Compares two Protobuf schemas, by message and by field number. Options and comments are not compared.

use std::collections::{HashMap, HashSet};

use prost_reflect::Kind;
use weir_base::wording::named;

use super::super::differences::{Differences, Harm, field_path};
use super::evolution::{Succession, WireFamily};
use super::{Message, MessageId, ProtoField, Protobuf};

struct Comparison<'a> {
    old: &'a Protobuf,
    new: &'a Protobuf,
    found: &'a mut Differences,
    compared: HashSet<(MessageId, MessageId)>,
}

/// How many of the fields that both messages have are in each oneof of the old, of the new, and of both.
#[derive(Default)]
struct OneofSizes {
    old: HashMap<i32, usize>,
    new: HashMap<i32, usize>,
    both: HashMap<(i32, i32), usize>,
}

impl Protobuf {
    pub(in crate::schemas) fn add_differences_from(&self, older: &Self, found: &mut Differences) {
        found.attribute("", "package", [older.package(), self.package()], Harm::None);
        let successions = older.successors_in(self);
        let compared = successions.iter().map(|it| (it.old, it.new)).collect();
        let mut comparison = Comparison { old: older, new: self, found, compared };
        for succession in &successions {
            comparison.message(succession);
        }
        let kept: HashSet<MessageId> = successions.iter().map(|it| it.old).collect();
        for name in older.names_without(&kept) {
            found.removed(&field_path("", name), "message", "was removed", Harm::Sometimes(true, false));
        }
        let known: HashSet<MessageId> = successions.iter().map(|it| it.new).collect();
        for name in self.names_without(&known) {
            found.added(&field_path("", name), "message", "is a new message", Harm::Sometimes(false, true));
        }
    }

    /// The names of the outermost messages that are not among `paired`.
    fn names_without(&self, paired: &HashSet<MessageId>) -> Vec<&str> {
        let parents = paired.iter().copied().map(Some).chain([None]);
        let ids = parents.flat_map(|parent| self.written_in(parent)).filter(|id| !paired.contains(id));
        let mut names = Vec::from_iter(ids.map(|id| self.local_name(&self.messages[id].name)));
        names.sort_unstable();
        names
    }
}

impl Comparison<'_> {
    fn message(&mut self, succession: &Succession) {
        let (old, new) = (self.old, self.new);
        let (before, after) = (&old.messages[succession.old], &new.messages[succession.new]);
        let path = field_path("", new.local_name(&after.name));
        if before.short_name() != after.short_name() {
            let clause = format!("was named `{}`. A record does not hold that name", before.short_name());
            self.found.changed(&path, before.short_name(), after.short_name(), &clause, Harm::None);
        }
        if succession.old_index != succession.new_index {
            let [was, now] =
                [succession.old_index, succession.new_index].map(|index| format!("index {index}"));
            let clause = format!(
                "moves from {was} to {now}. Records name their message by its index, so a consumer must look that \
                 up in the schema that each record was written with"
            );
            self.found.changed(&path, &was, &now, &clause, Harm::None);
        }
        self.fields(&path, before, after, 0);
    }

    fn fields(&mut self, path: &str, before: &Message, after: &Message, depth: usize) {
        if !self.found.has_room(depth, before.fields.len() + after.fields.len()) {
            return;
        }
        let (old, new) = (self.old, self.new);
        let (old_numbers, new_numbers) = (numbers_by_name(before), numbers_by_name(after));
        let oneofs = OneofSizes::of(before, after);
        for field in &after.fields {
            let path = field_path(path, &field.name);
            // If its old number lives on under a new name, this is a new field that has taken the old name.
            let lives_on = |number: u32| {
                after.field(number).is_some_and(|it| !old_numbers.contains_key(it.name.as_str()))
            };
            let moved_from = old_numbers
                .get(field.name.as_str())
                .filter(|number| **number != field.number && !lives_on(**number));
            if let Some(number) = moved_from {
                let numbers = [number.to_string(), field.number.to_string()];
                let values = [Some(numbers[0].as_str()), Some(numbers[1].as_str())];
                self.found.attribute(&path, "number", values, Harm::Sometimes(true, true));
            }
            match before.field(field.number) {
                Some(was) => self.field(&path, was, field, &oneofs, depth),
                None if moved_from.is_some() => {}
                None => {
                    let joins_oneof = field.oneof.is_some_and(|oneof| oneofs.new.contains_key(&oneof));
                    let (clause, harm) = match (field.is_required(), joins_oneof) {
                        (true, _) => ("is new and required", Harm::Always(true, false)),
                        (_, true) => ("is a new choice in its oneof", Harm::Sometimes(false, true)),
                        _ => ("is new, and old records are read without it", Harm::None),
                    };
                    self.found.added(
                        &path,
                        &format!("{} = {}", new.type_of(field), field.number),
                        clause,
                        harm,
                    );
                }
            }
        }
        for field in &before.fields {
            if after.field(field.number).is_none() && !new_numbers.contains_key(field.name.as_str()) {
                let leaves_oneof = field.oneof.is_some_and(|oneof| oneofs.old.contains_key(&oneof));
                let (clause, harm) = match (field.is_required(), leaves_oneof) {
                    (true, _) => ("was removed and was required", Harm::Always(false, true)),
                    (_, true) => ("was removed from its oneof", Harm::Sometimes(true, false)),
                    _ => ("was removed. Its number must not be used for anything else", Harm::None),
                };
                let was = format!("{} = {}", old.type_of(field), field.number);
                self.found.removed(&field_path(path, &field.name), &was, clause, harm);
            }
        }
    }

    fn field(&mut self, path: &str, was: &ProtoField, field: &ProtoField, oneofs: &OneofSizes, depth: usize) {
        let (old, new) = (self.old, self.new);
        if was.name != field.name {
            let clause = format!("was named `{}`. Records hold only its number, {}", was.name, field.number);
            self.found.changed(path, &was.name, &field.name, &clause, Harm::None);
        }
        self.oneof(path, was, field, oneofs);
        let (before, after) = (old.type_of(was), new.type_of(field));
        let is_alike = was.family() == field.family();
        // Entering a oneof takes the word "optional" away, and that has been reported.
        let is_only_in_or_out = was.oneof.is_some() != field.oneof.is_some()
            && before.trim_start_matches("optional ") == after.trim_start_matches("optional ");
        if (before != after && !is_only_in_or_out) || !is_alike {
            let (remark, harm) = effect_of_retyping(was, field);
            self.found.changed(
                path,
                &before,
                &after,
                &format!("changes from {before} to {after}{remark}"),
                harm,
            );
        }
        match (was.message.zip(field.message), &was.kind, &field.kind) {
            (Some(ids), ..) if is_alike && self.compared.insert(ids) => {
                self.fields(path, &old.messages[ids.0], &new.messages[ids.1], depth + 1)
            }
            (_, Kind::Enum(_), Kind::Enum(_)) => self.symbols(path, was, field),
            _ => {}
        }
    }

    fn oneof(&mut self, path: &str, was: &ProtoField, field: &ProtoField, sizes: &OneofSizes) {
        let together =
            was.oneof.zip(field.oneof).and_then(|both| sizes.both.get(&both)).copied().unwrap_or(1);
        let has_others = |oneof: Option<i32>, sizes: &HashMap<i32, usize>| {
            oneof.and_then(|oneof| sizes.get(&oneof)).is_some_and(|size| *size > together)
        };
        let (joins, leaves) = (has_others(field.oneof, &sizes.new), has_others(was.oneof, &sizes.old));
        let clause = match (joins, leaves) {
            (true, _) => "now shares a oneof with fields that could be set beside it",
            (_, true) => "can now be set beside fields that shared its oneof",
            _ if was.oneof.is_some() == field.oneof.is_some() => return,
            _ if field.oneof.is_some() => "moves into a oneof",
            _ => "moves out of its oneof",
        };
        let [before, after] =
            [was, field].map(|it| if it.oneof.is_some() { "in a oneof" } else { "in no oneof" });
        self.found.changed(path, before, after, clause, Harm::Sometimes(joins, leaves));
    }

    fn symbols(&mut self, path: &str, was: &ProtoField, field: &ProtoField) {
        if !self.found.has_room(0, was.symbols.len() + field.symbols.len()) || was.symbols == field.symbols {
            return;
        }
        let (mut lost, mut gained, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for (number, name) in &was.symbols {
            match field.symbols.get(number) {
                None => lost.push(format!("{name} = {number}")),
                Some(now) if now != name => renamed.push(format!("{number} from {name} to {now}")),
                Some(_) => {}
            }
        }
        for (number, name) in field.symbols.iter().filter(|(number, _)| !was.symbols.contains_key(*number)) {
            gained.push(format!("{name} = {number}"));
        }
        let [before, after] =
            [was, field].map(|it| Vec::from_iter(it.symbols.values().map(String::as_str)).join(", "));
        for (verb, values, remark) in [
            ("loses", lost, "The new schema reads only the number"),
            ("gains", gained, "The old schema reads only the number"),
            ("renames", renamed, "Records hold only the number, so old ones get the new name"),
        ] {
            if !values.is_empty() {
                let clause = format!("{verb} the {}. {remark}", named("value", &values));
                self.found.changed(path, &before, &after, &clause, Harm::None);
            }
        }
    }
}

/// Returns what to add to the sentence, and the harm.
fn effect_of_retyping(was: &ProtoField, field: &ProtoField) -> (&'static str, Harm) {
    if was.family() != field.family() {
        return (", which differs on the wire", Harm::Sometimes(true, true));
    }
    // A field that is not repeated takes a packed list for a field that it does not know.
    let backward = (field.is_required() && !was.is_required()) || (was.is_packed() && !field.is_repeated());
    let forward = (was.is_required() && !field.is_required()) || (field.is_packed() && !was.is_repeated());
    let is_same_kind = std::mem::discriminant(&was.kind) == std::mem::discriminant(&field.kind);
    let remark = match was.family() {
        _ if backward || forward => "",
        _ if was.is_repeated() != field.is_repeated() => {
            ". Where it is not repeated, only its last value is read"
        }
        WireFamily::Message | WireFamily::Group => "",
        _ if is_same_kind => ", which is the same on the wire",
        WireFamily::Text => ", which is the same on the wire as long as the bytes are UTF-8",
        _ => ", which is the same on the wire as long as a value fits both",
    };
    (remark, Harm::Sometimes(backward, forward))
}

fn numbers_by_name(message: &Message) -> HashMap<&str, u32> {
    message.fields.iter().map(|field| (field.name.as_str(), field.number)).collect()
}

impl OneofSizes {
    fn of(before: &Message, after: &Message) -> Self {
        let mut sizes = Self::default();
        for (was, field) in before.fields.iter().filter_map(|was| Some((was, after.field(was.number)?))) {
            if let Some(oneof) = was.oneof {
                *sizes.old.entry(oneof).or_default() += 1;
            }
            if let Some(oneof) = field.oneof {
                *sizes.new.entry(oneof).or_default() += 1;
            }
            if let Some(both) = was.oneof.zip(field.oneof) {
                *sizes.both.entry(both).or_default() += 1;
            }
        }
        sizes
    }
}
