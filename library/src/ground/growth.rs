//! Draws strand layers from above.

use crate::draft::*;

/// The planes of one strand layer.
pub(super) struct Growth {
    pub cover: Wire,
    pub height: Wire,
    pub color: Wire,
}

/// Adds a layer, and draws it as if the repeat were `repeat_metres`. That is less than the true
/// repeat, at which a strand would be under a texel wide at 512 and the map would be a blur.
pub(super) fn grow(g: &Draft, name: &'static str, layer: StrandLayer, repeat_metres: f32) -> Growth {
    g.strands(name, layer);
    let plane =
        |id, output| g.scoped(name).node(id, StrandRelief::new(name).output(output).repeat_metres(repeat_metres));
    Growth {
        cover: plane("cover", StrandOutput::Coverage),
        height: plane("height", StrandOutput::Height),
        color: plane("color", StrandOutput::Color),
    }
}
