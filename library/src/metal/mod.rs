//! Steel, bare and coated.

mod film;

crate::folder! {
    corrugated_steel,
    hull_plating,
    painted_metal,
    rusted_steel,
    steel,
    tread_plate,
}
