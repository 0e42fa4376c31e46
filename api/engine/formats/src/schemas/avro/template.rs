//! Makes a sample datum of a schema, for a person to fill in.

use weir_base::time::now_ms;

use super::super::varint::put_signed;
use super::super::{MAX_TEMPLATE_DEPTH, MAX_TEMPLATE_VALUES};
use super::scalars::{Dialect, put_bytes};
use super::{Avro, AvroType, BytesType, TypeIndex};

impl Avro {
    /// It is None for a schema that holds itself without end.
    pub(in crate::schemas) fn sample(&self) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        self.put_sample(self.root, &mut Vec::new(), &mut 0, &mut out).map(|()| out)
    }

    /// `outer` has the records that it is inside of.
    fn put_sample(
        &self,
        id: TypeIndex,
        outer: &mut Vec<TypeIndex>,
        count: &mut usize,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        *count += 1;
        let has_room = outer.len() < MAX_TEMPLATE_DEPTH && *count < MAX_TEMPLATE_VALUES;
        let is_wanted = |inner: &TypeIndex| has_room && !outer.contains(inner);
        match &self.types[id] {
            AvroType::Null => {}
            AvroType::Integer { time_type: Some(time_type), .. } => {
                put_signed(out, time_type.count_at(now_ms()))
            }
            AvroType::Float => out.extend([0; 4]),
            AvroType::Double => out.extend([0; 8]),
            AvroType::Bytes { size: Some(size), .. } => {
                out.resize(out.len() + Some(*size).filter(|size| *size <= 4096)?, 0)
            }
            AvroType::Bytes { bytes_type: BytesType::Decimal { .. }, .. } => put_bytes(out, &[0]),
            AvroType::Bytes { bytes_type: BytesType::BigDecimal, .. } => put_bytes(out, &[2, 0, 0]),
            AvroType::Array(items) if is_wanted(items) => {
                put_signed(out, 1);
                self.put_sample(*items, outer, count, out)?;
                out.push(0);
            }
            AvroType::Union(branches) => {
                let is_null = |branch: &TypeIndex| matches!(self.types[*branch], AvroType::Null);
                let telling = branches.iter().position(|branch| !is_null(branch) && is_wanted(branch));
                let index = telling.or(branches.iter().position(is_null)).unwrap_or(0);
                put_signed(out, index as i64);
                self.put_sample(*branches.get(index)?, outer, count, out)?;
            }
            AvroType::Record(_) if outer.contains(&id) || *count > 10 * MAX_TEMPLATE_VALUES => return None,
            AvroType::Record(fields) => {
                outer.push(id);
                for field in fields {
                    let default =
                        field.default.as_deref().filter(|default| !["null", "[]"].contains(default));
                    match default.map(|json| self.encode_type_in(Dialect::Default, field.type_index, json)) {
                        Some(Ok(bytes)) => out.extend(bytes),
                        _ => self.put_sample(field.type_index, outer, count, out)?,
                    }
                }
                outer.pop();
            }
            // One zero byte is false, 0, the first symbol, and whatever is empty.
            _ => out.push(0),
        }
        Some(())
    }
}
