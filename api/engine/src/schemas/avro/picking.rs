//! Reads the few fields that a filter names, and steps over the others without looking at them.

use super::{Avro, BRANCH, Cursor, Field, Id, Type};
use crate::json::{DEEPEST, Found, Picking};
use crate::schemas::Datum;

/// Nulls and empty records take no bytes, so the bytes alone do not bound the steps.
const STEPS_FOR_A_BYTE: usize = 16;

struct Picker<'a> {
    avro: &'a Avro,
    cursor: Cursor<'a>,
    steps_left: usize,
}

impl Avro {
    pub(in crate::schemas) fn pick<'a>(
        &'a self,
        datum: Datum<'a>,
        picking: &mut Picking<'_, 'a>,
    ) -> Option<()> {
        let steps_left = (datum.bytes.len() + 64) * STEPS_FOR_A_BYTE;
        let mut picker = Picker { avro: self, cursor: Cursor(datum.bytes), steps_left };
        (!self.is_raw(datum.framing)).then(|| picker.pick(self.root, 0, true, picking))?
    }
}

impl<'a> Picker<'a> {
    /// With `is_last`, nothing that follows is wanted, so it may stop early.
    fn pick(&mut self, id: Id, slot: usize, is_last: bool, picking: &mut Picking<'_, 'a>) -> Option<()> {
        let (avro, cursor) = (self.avro, &mut self.cursor);
        let found = match &avro.types[id] {
            Type::Null => Found::Null,
            Type::Boolean => Found::Bool(cursor.array()? == [1]),
            Type::Integer { is_long, clock: None } => Found::Whole(cursor.integer(*is_long)?),
            Type::Double => Found::of_double(f64::from_le_bytes(cursor.array()?))?,
            Type::String => Found::of_string(cursor.bytes(None)?),
            Type::Enum(symbols) => Found::Text(cursor.one_of(symbols)?.into()),
            Type::Array(items) => Found::List(self.skip_items(*items, false, 0)?),
            Type::Record(fields) => return self.pick_fields(fields, slot, is_last, picking),
            Type::Union(branches) => {
                let branch = *cursor.one_of(branches)?;
                if matches!(avro.types[branch], Type::Map(_))
                    || (avro.types[branch].is_scalar() && avro.has_rivals(branches))
                {
                    return picking
                        .pick_written(slot, |json| avro.write_branch(branch, branches, cursor, json));
                }
                let is_named =
                    matches!(avro.types[branch], Type::Record(_)) && avro.has_rival_objects(branches);
                if let Some(inner) = picking.named(slot, BRANCH).filter(|_| is_named) {
                    picking.put(inner, Found::Text((&avro.names[branch]).into()))?;
                }
                return self.pick(branch, slot, is_last, picking);
            }
            _ => return picking.pick_written(slot, |json| avro.write(id, cursor, json)),
        };
        picking.put(slot, found)
    }

    fn pick_fields(
        &mut self,
        fields: &[Field],
        slot: usize,
        is_last: bool,
        picking: &mut Picking<'_, 'a>,
    ) -> Option<()> {
        let mut unfound = picking.inside(slot).len();
        for field in fields {
            match picking.named(slot, &field.name) {
                _ if unfound == 0 && is_last => break,
                Some(inner) => {
                    unfound = unfound.checked_sub(1)?;
                    self.pick(field.of, inner, is_last && unfound == 0, picking)?;
                }
                None => self.skip(field.of, 0)?,
            }
        }
        picking.put(slot, Found::Object)
    }

    #[inline(always)]
    fn skip(&mut self, id: Id, depth: usize) -> Option<()> {
        match &self.avro.types[id] {
            Type::Null => Some(()),
            Type::Integer { .. } | Type::Enum(_) => self.cursor.long().map(drop),
            Type::String => self.cursor.bytes(None).map(drop),
            Type::Boolean => self.cursor.bytes(Some(1)).map(drop),
            Type::Float => self.cursor.bytes(Some(4)).map(drop),
            Type::Double => self.cursor.bytes(Some(8)).map(drop),
            Type::Bytes { size, .. } => self.cursor.bytes(*size).map(drop),
            nested => self.skip_nested(nested, depth + 1),
        }
    }

    fn skip_nested(&mut self, of: &Type, depth: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| depth <= 2 * DEEPEST)?;
        match of {
            Type::Record(fields) => fields.iter().try_for_each(|field| self.skip(field.of, depth)),
            Type::Union(branches) => {
                let branch = *self.cursor.one_of(branches)?;
                self.skip(branch, depth)
            }
            Type::Array(items) => self.skip_items(*items, false, depth).map(drop),
            Type::Map(values) => self.skip_items(*values, true, depth).map(drop),
            _ => None,
        }
    }

    /// Gives how many there were.
    fn skip_items(&mut self, of: Id, have_keys: bool, depth: usize) -> Option<i64> {
        let (mut left, mut count) = (0, 0);
        while self.cursor.has_item(&mut left)? {
            (self.steps_left, count) = (self.steps_left.checked_sub(1)?, count + 1);
            if have_keys {
                self.cursor.bytes(None)?;
            }
            self.skip(of, depth)?;
        }
        Some(count)
    }
}
