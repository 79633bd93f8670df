//! Generated programs, on the interpreters and the JIT.

#![no_main]

libfuzzer_sys::fuzz_target!(|seed: u64| matbake_fuzz::run_if_small(&matbake_conformance::random_program(seed, 0)));
