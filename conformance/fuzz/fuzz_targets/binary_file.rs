//! The readers of KTX2 and `set.strands` files.

#![no_main]

use std::io;

use matbake_bake::{ktx2, strands};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for level in 0..ktx2::inspect(file).map_or(0, |info| info.levels.len()) {
        drop(ktx2::read_level(file, level, io::sink()));
    }
    if let Ok(sets) = strands::read(file) {
        let written = strands::write(&sets).expect("what was read can be written");
        assert_eq!(strands::read(&written), Ok(sets));
    }
});
