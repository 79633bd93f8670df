//! Small recipes.

mod angular_gradient;
mod cracks;
mod radial_gradient;
mod wood;

pub(crate) const GRAPHS: &[crate::Author] =
    &[angular_gradient::graph, cracks::graph, radial_gradient::graph, wood::graph];
