//! What JAX programs need beyond ordinary pages: sharding by logical axes, and XLA's dumps.

pub mod hlo;
pub mod sharding;

/// `32 B`, `1.5 KiB`.
pub fn byte_size(bytes: u64) -> String {
    match (1..=4).rev().find(|power| bytes >> (10 * power) > 0) {
        None => format!("{bytes} B"),
        Some(power) => {
            let number = format!("{:.1}", bytes as f64 / (1u64 << (10 * power)) as f64);
            format!("{} {}", number.trim_end_matches(".0"), ["KiB", "MiB", "GiB", "TiB"][power - 1])
        }
    }
}
