//! Glazing, lit rooms and signs, and a few plain surfaces to go with them.

mod drawing;
mod lettering;
mod office;
mod room;

crate::folder! {
    curtain_wall,
    dark_recess,
    emissive_strip,
    glass,
    holo_sign,
    interior_panelling,
    office_window,
    shopfront,
    signage_ink,
    window_band,
}
