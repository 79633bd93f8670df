//! Encodes planes that are already on the host, as a bake would have.

use matbake_formats::Image;
use matbake_graph::AlphaMode;
use matbake_interp::Interpreter;
use matbake_ir::build::PassBuilder;
use matbake_ir::{Backend, Band, Input, Parallelism, PlaneId, Program, Sink, Target, Type};

use super::{Assembly, Part, internal, parts};
use crate::encode::Ports;
use crate::layout::Layout;
use crate::mips::COVERAGE_CUTOFF;
use crate::plane::Plane;
use crate::texture::TextureSink;
use crate::{BakeError, Format, Packing, Texture};

/// One map of a material, from planes of one size that are named as [`rasterise`](crate::bake::rasterise)
/// names them. It has the bake's own quantising, dither and mip levels, so the same planes give the
/// same bytes. `opacity` makes a cut-out of the base colour, and `normal` widens the roughness.
#[doc(hidden)]
pub fn encode_planes(
    planes: &[(&str, &Plane)],
    packing: &Packing,
    format: Format,
    mips: bool,
    parallelism: Parallelism,
) -> Result<Texture, BakeError> {
    let size = planes.first().ok_or(BakeError::Unsupported("there is no plane to encode"))?.1.size();
    let levels = if mips { Image::whole_chain([size.width, size.height]) } else { 1 };
    let layout = Layout::of_packing(packing, format, size, levels, AlphaMode::Mask { cutoff: COVERAGE_CUTOFF.into() });

    let (pass, mut program, mut inputs) = (PassBuilder::new(size), Program::default(), Vec::new());
    let mut ports = Ports { pass: &pass, named: Vec::new() };
    for &(name, plane) in planes {
        let first = inputs.len();
        inputs.extend(plane.bits());
        program.inputs.resize(inputs.len(), Input { size, ty: Type::F32 });
        ports
            .named
            .push((name.to_owned(), (first..inputs.len()).map(|id| pass.tap(PlaneId(id as u32), [0, 0])).collect()));
    }
    let (stores, plan) = parts(&layout, &ports)?;
    stores.iter().for_each(|(name, _, value)| pass.store(Target::Output(name.clone()), *value));
    pass.finish(&mut program);
    let program = program.verify().map_err(|error| BakeError::Internal(error.to_string()))?;

    let textures = TextureSink::new(&layout);
    let parts = stores.into_iter().map(|(_, part, _)| part).collect();
    let sink = Direct { assembly: Assembly::new(&layout, &plan, &textures)?, parts };
    Interpreter
        .compile(&program, parallelism)
        .and_then(|code| code.run(&inputs, &sink, parallelism))
        .map_err(internal)?;
    sink.assembly.finish(parallelism)?;
    drop(sink);
    Ok(textures.finish().swap_remove(0))
}

struct Direct<'a> {
    assembly: Assembly<'a>,
    /// What each output is.
    parts: Vec<Part>,
}

impl Sink for Direct<'_> {
    fn accept(&self, band: Band<'_>) {
        self.assembly.take(self.parts[band.output], band);
    }
}
