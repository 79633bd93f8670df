//! The lower level's parser and verifier, and the backends on whatever they accept.

#![no_main]

use matbake_ir::Program;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(program) = text.parse::<Program>() else { return };
    assert_eq!(program.to_string().parse::<Program>().as_ref(), Ok(&program));
    if let Ok(program) = program.verify() {
        matbake_fuzz::run_if_small(&program);
    }
});
