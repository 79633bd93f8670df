//! Prints the signature and defaults of every standard node as JSON, for `.ci/validators/mtlx_signatures.py`.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    writeln!(io::stdout(), "{}", matbake_mtlx::signatures_json())
}
