//! The shader that hides the repeat of a baked set.

use matbake_bake::BakeError;
use matbake_graph::{AntiTiling, Param};
use matbake_ir::expr::Shape;

use super::helpers::Helper;
use super::{Shader, UniformLayout, bindings};

/// The shader that reads a baked set so that its repeat does not show. Images 0, 1 and 2 are the
/// set's `base`, `normal` and `orm`, with their mips and with the normal's green pointing down.
///
/// The settings are the uniform block's values, so the text is the same for all. Quarter turns are
/// left out unless `tile_metres` is square.
pub fn emit_anti_tiling(settings: &AntiTiling, tile_metres: [f32; 2]) -> Result<Shader, BakeError> {
    settings.check()?;
    let uniforms = UniformLayout::new(&[
        Param::bool("stochastic", settings.stochastic),
        Param::bool("rotate", settings.rotate && tile_metres[0] == tile_metres[1]),
        Param::float("cells_per_repeat", settings.cells_per_repeat),
        Param::float("macro_metres", settings.macro_metres),
        Param::float("macro_strength", settings.macro_strength),
    ]);
    let function = Helper::Hash.text(Shape::Vec3) + "\n" + include_str!("text/anti_tiling.wgsl");
    let images = [0, 1, 2].into();
    Shader::new(&uniforms, &["normal", "opacity"], |group, _| Ok(bindings(&uniforms, &images, group)? + &function))
}
