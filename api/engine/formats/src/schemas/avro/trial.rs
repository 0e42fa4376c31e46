//! Reads a record as a consumer with another schema would. Only what the record holds can fail, so a symbol or
//! a branch that it does not use is no failure.

use super::super::framing::Datum;
use super::super::misfit::Misfit;
use super::resolution::{TypeRef, readers_of, sources_of};
use super::{Avro, AvroField, AvroType, Cursor};
use weir_json::{JsonWriter, StringMode};

struct Reading<'a> {
    cursor: Cursor<'a>,
    /// It takes the values that are only passed over.
    discarded: JsonWriter,
}

impl Avro {
    /// The datum must decode with `writer`.
    pub(in crate::schemas) fn try_reading(&self, writer: &Self, datum: Datum) -> Result<(), Misfit> {
        let (written, wanted) = (TypeRef::root(writer), TypeRef::root(self));
        if writer.is_raw(datum.framing) {
            return wanted.reader_of(written).map(drop).ok_or_else(|| of_another_type(written, wanted));
        }
        let discarded = JsonWriter::new(datum.bytes.len(), StringMode::Omitted);
        Reading { cursor: Cursor(datum.bytes), discarded }.value(written, wanted)
    }
}

impl Reading<'_> {
    fn value(&mut self, writer: TypeRef, wanted: TypeRef) -> Result<(), Misfit> {
        let writer = match writer.get() {
            AvroType::Union(branches) => {
                writer.at(*self.cursor.one_of(branches).ok_or_else(Misfit::damaged)?)
            }
            _ => writer,
        };
        let reader = wanted.reader_of(writer).ok_or_else(|| of_another_type(writer, wanted))?;
        match (writer.get(), reader.get()) {
            (AvroType::Record(written), AvroType::Record(read)) => self.fields(writer, written, reader, read),
            (AvroType::Enum(written), AvroType::Enum(read)) => {
                let symbol = self.cursor.one_of(written).ok_or_else(Misfit::damaged)?;
                match read.contains(symbol) || reader.notes().default_symbol.is_some() {
                    true => Ok(()),
                    false => Err(Misfit::new("has a symbol that the new schema lacks")),
                }
            }
            (AvroType::Array(written), AvroType::Array(read)) => {
                self.items(writer.at(*written), reader.at(*read), false).map_err(|misfit| misfit.within("[]"))
            }
            (AvroType::Map(written), AvroType::Map(read)) => {
                self.items(writer.at(*written), reader.at(*read), true).map_err(|misfit| misfit.within("*"))
            }
            (AvroType::Bytes { size: written, .. }, AvroType::Bytes { size: read, .. })
                if written != read =>
            {
                Err(of_another_type(writer, reader))
            }
            (AvroType::Bytes { .. }, AvroType::String) => {
                let bytes = self.cursor.bytes(None).ok_or_else(Misfit::damaged)?;
                str::from_utf8(bytes).map(drop).map_err(|_| Misfit::new("has bytes that are not UTF-8 text"))
            }
            _ if reader.misreads(writer) => Err(Misfit::new(format!(
                "was written as {}, and would be misread as {}",
                writer.label(),
                reader.label()
            ))),
            _ => self.skip(writer),
        }
    }

    fn fields(
        &mut self,
        writer: TypeRef,
        written: &[AvroField],
        reader: TypeRef,
        read: &[AvroField],
    ) -> Result<(), Misfit> {
        let sources = sources_of(read, written);
        for (field, source) in read.iter().zip(&sources) {
            if source.is_none() && field.default.is_none() {
                return Err(Misfit::new("is not in the record, and has no default").within(&field.name));
            }
        }
        for (field, position) in written.iter().zip(readers_of(&sources, written.len())) {
            let writer = writer.at(field.type_index);
            match position.map(|position| &read[position]) {
                Some(wanted) => self
                    .value(writer, reader.at(wanted.type_index))
                    .map_err(|misfit| misfit.within(&wanted.name))?,
                None => self.skip(writer)?,
            }
        }
        Ok(())
    }

    fn items(&mut self, writer: TypeRef, reader: TypeRef, have_keys: bool) -> Result<(), Misfit> {
        let mut left = 0;
        while self.cursor.has_item(&mut left).ok_or_else(Misfit::damaged)? {
            if have_keys {
                self.cursor.bytes(None).ok_or_else(Misfit::damaged)?;
            }
            self.value(writer, reader)?;
        }
        Ok(())
    }

    fn skip(&mut self, writer: TypeRef) -> Result<(), Misfit> {
        writer.avro.write(writer.index, &mut self.cursor, &mut self.discarded).map_err(|_| Misfit::damaged())
    }
}

fn of_another_type(writer: TypeRef, reader: TypeRef) -> Misfit {
    Misfit::new(format!("was written as {}, which can't be read as {}", writer.label(), reader.label()))
}
