//! Produces the records of an uploaded file. All of it is read before anything is written.

mod csv_rows;

use weir_base::record_lines::line_fault;
use weir_base::{Caller, Error, Result};
use weir_model::producing::{
    PayloadInput, Produced, Production, RecordFileFormat, RecordFileQuery, RecordInput,
};

use super::RecordService;

const MAX_RECORDS: usize = 50_000;

/// Each record with its line.
type Lines = Vec<(u64, RecordInput)>;

impl RecordService {
    pub async fn produce_file(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        query: RecordFileQuery,
        file: bytes::Bytes,
    ) -> Result<Produced> {
        let reason = query.reason.clone();
        let read = self.instance.tasks.block(move || read_record_file(&file, &query)).await?;
        let (lines, records) = read
            .map_err(|cause| Error::invalid(format!("Nothing was written: {cause}.")))?
            .into_iter()
            .unzip();
        self.produce_from(caller, cluster, topic, Production { records, reason }, Some(lines)).await
    }
}

/// The error is a lowercase phrase that names the line.
fn read_record_file(file: &[u8], query: &RecordFileQuery) -> Result<Lines, String> {
    let text = weir_model::text::of_file(file)?;
    let RecordFileQuery { subject, schema, message, .. } = query.clone();
    let encoded = PayloadInput { subject, schema, message, ..PayloadInput::default() };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(MAX_RECORDS + 1);
    let records = match query.format.unwrap_or(RecordFileFormat::JsonLines) {
        RecordFileFormat::JsonLines if encoded != PayloadInput::default() => {
            return Err(
                "a schema can't be chosen for a whole JSON Lines file, because each value names its own \
                 schema"
                    .into(),
            );
        }
        RecordFileFormat::JsonLines => lines.map(exported_line).collect::<Result<_, _>>()?,
        RecordFileFormat::Lines => Vec::from_iter(lines.map(|(number, line)| {
            let value = Some(PayloadInput { data: line.to_owned(), ..encoded.clone() });
            (number, RecordInput { value, ..RecordInput::default() })
        })),
        RecordFileFormat::Csv => csv_rows::read(&text, &encoded, MAX_RECORDS + 1)?,
    };
    let mark = |line: Option<&(u64, RecordInput)>| {
        line.and_then(|(_, record)| record.dump.clone()).unwrap_or_default()
    };
    match records.len() {
        0 => Err("the file has no records".into()),
        count if count > MAX_RECORDS => {
            Err("the file has more than 50,000 records. Use weir records restore".into())
        }
        _ if mark(records.first()).partition_count.is_some() && mark(records.last()).records.is_none() => {
            Err("the file is a dump that lacks its last line, so it is incomplete".into())
        }
        count if mark(records.last()).records.is_some_and(|dumped| dumped > count as i64) => {
            Err("the file is a dump whose last line counts more records than it has, so some are missing"
                .into())
        }
        _ => Ok(records),
    }
}

fn exported_line((number, line): (u64, &str)) -> Result<(u64, RecordInput), String> {
    let fault = match serde_json::from_str::<RecordInput>(line) {
        Ok(record)
            if line.trim_start().starts_with('{')
                && (record.key.is_some() || record.value.is_some() || record.offset.is_some()) =>
        {
            return Ok((number, record));
        }
        Ok(_) => "it has neither a key nor a value".to_owned(),
        Err(cause) if cause.is_data() => format!(
            "it is not a record in Weir's export format ({}). If each line is just a record's value, choose \
             that file format instead",
            line_fault(&cause)
        ),
        Err(cause) => format!("it is not JSON ({})", line_fault(&cause)),
    };
    Err(format!("line {number}: {fault}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(format: RecordFileFormat, file: &str) -> Result<Value, String> {
        let records = read_record_file(
            file.as_bytes(),
            &RecordFileQuery { format: Some(format), ..Default::default() },
        )?;
        let data = |payload: Option<PayloadInput>| payload.map(|payload| payload.data);
        Ok(records
            .into_iter()
            .map(|(line, record)| json!([line, data(record.key), data(record.value)]))
            .collect())
    }

    #[test]
    fn a_csv_file_reads_the_same_however_it_was_saved() {
        for file in [
            "key,value\n1,\"a,b;c\"\n,é\n",
            "\u{feff}Key; Value \r\n1;\"a,b;c\"\r\n;é\r\n;\r\n\r\n",
            "value\tkey\t\na,b;c\t1\t\né\t\t",
        ] {
            assert_eq!(
                read(RecordFileFormat::Csv, file),
                Ok(json!([[2, "1", "a,b;c"], [3, null, "é"]])),
                "{file}"
            );
        }
        let exported = "partition,offset,timestamp,key,value,headers,note\n0,7,2026-01-01T00:00:00.000Z,'=k,,\"a=1\nb=2\",value null\n";
        assert_eq!(read(RecordFileFormat::Csv, exported), Ok(json!([[2, "=k", null]])));
    }

    #[test]
    fn a_bad_line_is_named() {
        use RecordFileFormat::*;
        for (format, file, words) in [
            (Csv, "key,value\n1,a\n\n2,b,c\n", "line 4: it has 3 cells"),
            (Csv, "key,value\r\n1,\"a\r\nb\"\r\n2,\"c\r\n3,d\r\n", "line 4: a quote"),
            (Csv, &format!("value{}\na\n", ",".repeat(1000)), "line 1: it has more than 1,000 columns"),
            (Csv, "key, value\n1, a\n", "line 2: it has a space after a delimiter"),
            (Csv, "id,name\n1,a\n", "line 1: it has no column \"value\""),
            (Csv, "value,colour\n1,a\n", "line 1: Weir does not know the column \"colour\""),
            (Csv, "value,partition\n1,a\n", "line 2: partition"),
            (Csv, "value,timestamp\n1,2026-01-01 10:00\n", "line 2: timestamp"),
            (Csv, "offset,value,note\n1,a,value masked\n", "line 2: its note"),
            (JsonLines, "{\"value\": {\"data\": \"a\"}}\n\n{\"value\": {\"da", "line 3: it is not JSON"),
            (JsonLines, "{\"order\": 1}", "line 1: it is not a record"),
            (
                JsonLines,
                "{\"offset\": 0, \"dump\": {\"partition_count\": 1}}\n",
                "the file is a dump that lacks",
            ),
            (Lines, " \n", "the file has no records"),
        ] {
            let fault = read(format, file).unwrap_err();
            assert!(fault.starts_with(words), "{file}: {fault}");
        }
    }
}
