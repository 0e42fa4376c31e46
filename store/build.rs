fn main() {
    // The macro that embeds the migrations can't tell Cargo about new files.
    println!("cargo::rerun-if-changed=migrations");
}
