//! The reader of batch manifests, and those of the options that have a syntax of their own.

#![no_main]
// The command line uses more of these modules.
#![allow(dead_code, unused_imports)]

#[path = "../../../cli/src/batch/manifest/mod.rs"]
mod manifest;
#[path = "../../../cli/src/batch/shard.rs"]
mod shard;

use matbake_bake::Packing;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(families) = manifest::families(text) else { return };
    for family in families.iter().take(8) {
        assert!((1..=manifest::MOST_BAKES).contains(&family.count()));
        for variant in family.variants(|param| !param.starts_with('x')).take(8) {
            drop(variant.name("library/brick"));
            for (.., value) in &variant.choices {
                std::hint::black_box(value.parse::<shard::Shard>().is_ok());
                if let Ok(packing) = value.parse::<Packing>() {
                    assert_eq!(packing.to_string().parse(), Ok(packing));
                }
            }
        }
    }
});
