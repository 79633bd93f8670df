//! `matbake explain`.

use matbake_jit::{Cranelift, Listing};

use crate::args::{Emit, ExplainArgs};
use crate::failure::Failure;
use crate::{console, input};

pub fn run(args: &ExplainArgs) -> Result<(), Failure> {
    let [(_, programs)] = &input::programs(&args.input, &args.graph)?[..] else {
        return Err(Failure::bad_input(&args.input, "it holds several graphs; pick one with --graph"));
    };
    // A graph with strands is several programs, with steps on the host between them.
    programs.iter().try_for_each(|program| {
        let listing = |listing: Listing| Cranelift::default().explain(program, listing);
        let text = match args.emit {
            Emit::Ir => Ok(program.to_string()),
            Emit::Plan => listing(Listing::Plan),
            Emit::Clif => listing(Listing::Clif),
            Emit::Asm => listing(Listing::Asm),
            Emit::Wgsl => matbake_gpu::wgsl(program),
        };
        console::print(text.map_err(Failure::failed)?)
    })
}
