//! The film that rusty water leaves on steel.

use crate::draft::*;

/// What the film leaves of the colour under it, as it thickens.
const TINT: [(f32, [f32; 3]); 4] =
    [(0.0, [1.0; 3]), (0.35, [0.82, 0.72, 0.62]), (0.7, [0.45, 0.25, 0.13]), (1.0, [0.4, 0.17, 0.065])];

/// `weathering:rust` on steel that has a `film` of 0 to 1. The film is dark before it stops being a mirror, since a
/// bright colour that is half metal shows as a halo.
pub(super) fn rust_over_film(g: &Draft, base_color: Expr, roughness: Expr, film: Wire) -> Subgraph {
    let g = g.scoped("filmed");
    Subgraph::new("weathering:rust")
        .input("base_color", g.node("base_color", base_color * film.colorize(&TINT)))
        .input("roughness", g.node("roughness", roughness.mix(0.72, film)))
        .input("metallic", g.node("metallic", film.ease(0.78, 0.48)))
}
