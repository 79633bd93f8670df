//! Holds the maps that `build.rs` baked, and no part of matbake. It saves them in the current folder.

const MAPS: [(&str, &[u8]); 2] = [
    ("base.png", include_bytes!(concat!(env!("OUT_DIR"), "/base.png"))),
    ("normal.png", include_bytes!(concat!(env!("OUT_DIR"), "/normal.png"))),
];

fn main() -> std::io::Result<()> {
    MAPS.iter().try_for_each(|(name, bytes)| std::fs::write(name, bytes))
}
