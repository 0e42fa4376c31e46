//! The compiler keeps the crates in layers. These tests do the same for the folders inside each, and limit their size.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// The aim is about 12,000, so that an edit reaches its unit tests within half a minute.
const MAX_LINES: usize = 12_500;
/// Each of these is one subject, whose files may use each other as the files of a folder do.
const SINGLE_SUBJECTS: [&str; 3] = ["accounts", "alerts", "changes"];

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn text_under(path: &Path) -> String {
    match path.is_dir() {
        true => entries(path).map(|entry| text_under(&entry)).collect(),
        false => fs::read_to_string(path).unwrap(),
    }
}

fn crates() -> Vec<(String, PathBuf)> {
    let folders =
        entries(Path::new(env!("CARGO_MANIFEST_DIR"))).filter(|path| path.join("Cargo.toml").exists());
    let crates: Vec<_> = folders.map(|folder| (name_of(&folder), folder.join("src"))).collect();
    assert!(crates.len() > SINGLE_SUBJECTS.len());
    crates
}

/// The words of each path or list of paths that starts with `prefix`.
fn words_after(prefix: &str, text: &str) -> Vec<Vec<String>> {
    let paths = Regex::new(&format!(r"\b{prefix}::((?:\w+::)*(?:\w+|\{{[^;]*\}};))")).unwrap();
    let word = Regex::new(r"\w+").unwrap();
    let words = |path: &str| word.find_iter(path).map(|found| found.as_str().to_owned()).collect();
    paths.captures_iter(text).map(|found| words(&found[1])).collect()
}

/// The other top-level modules that each one imports, directly or by a name that the crate's root exports.
fn imports(source: &Path, only_folders: bool) -> BTreeMap<String, BTreeSet<String>> {
    let modules: Vec<_> =
        entries(source).filter(|path| path.is_dir() || !only_folders && name_of(path) != "lib").collect();
    let mut homes: BTreeMap<_, _> = modules.iter().map(|path| (name_of(path), name_of(path))).collect();
    for words in words_after("self", &text_under(&source.join("lib.rs"))) {
        homes.extend(words[1..].iter().map(|name| (name.clone(), words[0].clone())));
    }
    let imported_by = |module: &PathBuf| {
        let paths = words_after("crate", &text_under(module));
        // Only a list directly after `crate::` names several modules, and it is written with capitals.
        let firsts = paths.iter().flat_map(|words| match words[0].starts_with(char::is_uppercase) {
            true => &words[..],
            false => &words[..1],
        });
        firsts.filter_map(|word| homes.get(word)).filter(|home| **home != name_of(module)).cloned().collect()
    };
    modules.iter().map(|module| (name_of(module), imported_by(module))).collect()
}

/// Takes away the modules that import nothing, until only circles and what depends on them are left.
fn in_circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> BTreeMap<String, BTreeSet<String>> {
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.values_mut().for_each(|imported| imported.retain(|module| left.contains(module)));
        imports.retain(|_, imported| !imported.is_empty());
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn the_folders_of_a_crate_do_not_import_each_other_in_circles() {
    for (name, source) in crates() {
        let only_folders = SINGLE_SUBJECTS.contains(&name.as_str());
        let imports = imports(&source, only_folders);
        assert!(only_folders || imports.values().any(|imported| !imported.is_empty()), "{name}");
        assert_eq!(in_circles(imports), BTreeMap::new(), "{name}");
    }
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let source = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib.rs", "pub use self::a::{First, Second};"),
        ("a.rs", "fn f() { crate::b::g() }"),
        ("b.rs", "use crate::c::d::{E, F};"),
        ("c.rs", "use crate::{Other, Second};"),
        ("d.rs", ""),
    ] {
        fs::write(source.path().join(file), text).unwrap();
    }
    assert_eq!(in_circles(imports(source.path(), false)).into_keys().collect::<Vec<_>>(), ["a", "b", "c"]);
}

#[test]
fn no_crate_is_too_large_to_rebuild_quickly() {
    for (name, source) in crates() {
        let lines = text_under(&source).lines().count();
        assert!(lines <= MAX_LINES, "weir-{name} has {lines} lines: split it");
    }
}
