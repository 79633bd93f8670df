//! Steel, bare and coated.

mod corrugated_steel;
mod film;
mod hull_plating;
mod painted_metal;
mod rusted_steel;
mod steel;
mod tread_plate;

pub(crate) const GRAPHS: &[crate::Author] = &[
    corrugated_steel::graph,
    hull_plating::graph,
    painted_metal::graph,
    rusted_steel::graph,
    steel::graph,
    tread_plate::graph,
];
