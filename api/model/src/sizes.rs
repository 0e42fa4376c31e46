//! Sizes in words, the same in the app and in messages.

/// The number and its unit, apart.
pub fn size(bytes: i64) -> (String, &'static str) {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = bytes.unsigned_abs().max(1).ilog2() as usize / 10;
    let scaled = bytes as f64 / 1024f64.powi(power as i32);
    (format!("{scaled:.*}", usize::from(power > 0 && scaled.abs() < 100.0)), units[power])
}

pub fn size_text(bytes: i64) -> String {
    let (number, unit) = size(bytes);
    format!("{number} {unit}")
}
