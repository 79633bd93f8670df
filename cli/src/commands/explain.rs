//! `matbake explain`.

use matbake_jit::{Cranelift, Listing};

use crate::args::{Emit, ExplainArgs};
use crate::failure::Failure;
use crate::{console, input};

pub fn run(args: &ExplainArgs) -> Result<(), Failure> {
    let program = input::program(&args.input, &args.graph.options())?;
    let listing = |listing: Listing| Cranelift::default().explain(&program, listing);
    let text = match args.emit {
        Emit::Ir => Ok(program.to_string()),
        Emit::Plan => listing(Listing::Plan),
        Emit::Clif => listing(Listing::Clif),
        Emit::Asm => listing(Listing::Asm),
    };
    console::print(text.map_err(Failure::failed)?)
}
