//! Offsets as CSV, to and from kafka-consumer-groups and spreadsheets.

use serde_json::json;

use super::{assert_blocked, assert_notes, reading_group, start_weir, steps};
use crate::{KAFKA, assert_mentions};

#[test]
fn files_go_both_ways_with_kafkas_tool() {
    let name = "csv-tool";
    let copy = "csv-tool-copy";
    reading_group(&KAFKA, name, &[3, 7]);
    KAFKA.commit(copy, &[(name, 0, 0), (name, 1, 0)]);
    let weir = start_weir(&KAFKA);
    let tool =
        |arguments: &[&str]| KAFKA.tool("consumer-groups", &[&["--reset-offsets"], arguments].concat());

    let exported = weir.get("/groups/csv-tool/offset-export");
    assert_eq!(exported.text(), "csv-tool,0,3\ncsv-tool,1,7\n");
    assert_mentions(exported.header("content-disposition"), &["attachment", "offsets-csv-tool.csv"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &exported.body).unwrap();
    tool(&["--group", copy, "--from-file", file.path().to_str().unwrap(), "--execute"]);
    assert_eq!(KAFKA.committed(copy), [3, 7]);

    // For more than one group, the tool adds a column.
    for (groups, by, expected) in
        [(&["--group", name][..], "1", [4, 8]), (&["--group", name, "--group", copy], "2", [6, 10])]
    {
        let plan = tool(&[groups, &["--all-topics", "--shift-by", by, "--dry-run", "--export"]].concat());
        weir.apply(&weir.upload("/groups/csv-tool/offset-imports", &plan).json());
        assert_eq!(KAFKA.committed(name), expected, "{plan}");
    }
    assert_eq!(KAFKA.committed(copy), [3, 7]);
}

#[test]
fn files_from_spreadsheets_read_the_same_or_name_the_line() {
    let name = "csv-sheet";
    reading_group(&KAFKA, name, &[5, 5]);
    let weir = start_weir(&KAFKA);
    let import = |file: &str| weir.upload("/groups/csv-sheet/offset-imports", file);
    for (file, words) in [
        ("", &["file:", "no rows"][..]),
        ("csv-sheet,0,2\r\n\r\ncsv-sheet,1,9E+11\r\n", &["line 3", "scientific notation"]),
        ("csv-sheet,0,2\ncsv-sheet,1\n", &["line 2", "no offset"]),
        ("csv-sheet,0,2\ncsv-sheet,0,3\n", &["lines 1 and 2"]),
        ("csv-sheet,0,2\ncsv-shet,1,3\n", &["line 2", "no topic \"csv-shet\""]),
        ("csv-sheet,0,2\n\ncsv-sheet,7,3\n", &["line 3", "no partition 7"]),
    ] {
        assert_mentions(import(file).problem(400, "invalid_request"), words);
    }
    assert_blocked(&weir, &import("csv-sheet,0,2\ncsv-sheet,1,11").json(), "out_of_range", &["csv-sheet-1"]);

    let changes = [
        "\u{feff}csv-sheet,0,2\r\ncsv-sheet,1,9\r\n",
        "Topic,Partition,Offset\n\"csv-sheet\",\"0\",\"2\"\n,,\ncsv-sheet,1,9",
        "\u{feff}Offsets;;\r\n\r\nTopic;Partition;Offset\r\ncsv-sheet;0;2\r\n;;\r\ncsv-sheet;1;9\r\n",
    ]
    .map(|file| import(file).json());
    for change in &changes {
        assert_eq!(steps(change), json!([["csv-sheet-0", "5", "2", null], ["csv-sheet-1", "5", "9", null]]));
    }
    assert_notes(&changes[2], "lines_ignored", &["line 1"]);
    assert_eq!(KAFKA.committed(name), [5, 5]);
    weir.apply(&changes[2]);
    assert_eq!(KAFKA.committed(name), [2, 9]);
}
