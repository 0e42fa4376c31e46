//! The seeds are where fuzzing starts from, and whatever it has found.

use std::fs;

#[test]
fn every_parser_takes_all_of_its_seeds() {
    for (name, parser) in weir_fuzz::PARSERS {
        let seeds =
            Vec::from_iter(fs::read_dir(format!("seeds/{name}")).unwrap().map(|seed| seed.unwrap().path()));
        assert!(!seeds.is_empty(), "{name} has no seed");
        for seed in seeds {
            let bytes = fs::read(&seed).unwrap();
            assert!(std::panic::catch_unwind(|| parser(&bytes)).is_ok(), "{}", seed.display());
        }
    }
}
