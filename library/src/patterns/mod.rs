//! Small recipes.

crate::folder! {
    angular_gradient,
    cracks,
    radial_gradient,
    wood,
}
