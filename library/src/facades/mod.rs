//! Glazing, lit rooms and signs, and a few plain surfaces to go with them.

mod curtain_wall;
mod dark_recess;
mod drawing;
mod emissive_strip;
mod glass;
mod holo_sign;
mod interior_panelling;
mod lettering;
mod office;
mod office_window;
mod room;
mod shopfront;
mod signage_ink;
mod window_band;

pub(crate) const GRAPHS: &[crate::Author] = &[
    curtain_wall::graph,
    dark_recess::graph,
    emissive_strip::graph,
    glass::graph,
    holo_sign::graph,
    interior_panelling::graph,
    office_window::graph,
    shopfront::graph,
    signage_ink::graph,
    window_band::graph,
];
