//! From light to the bytes of an sRGB picture, and back.

use std::sync::LazyLock;

use glam::Vec3;

/// Light up to here is shown as it is, so a base colour keeps its hue and its value.
const SHOULDER: f32 = 0.7;
const STEPS: usize = 4096;

/// Indexed by the square root of the light, which spaces the codes almost evenly.
static CODES: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let light = (step * step) as f32 / (STEPS * STEPS) as f32;
        byte(if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 })
    })
});

static LIGHTS: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        encoded => libm::powf((encoded + 0.055) / 1.055, 2.4),
    })
});

/// Bends bright light under 1. Very bright light pales toward white, as it does on film.
pub(crate) fn compress(light: Vec3) -> Vec3 {
    let peak = light.max_element();
    if peak <= SHOULDER {
        return light;
    }
    let room = 1.0 - SHOULDER;
    let bent = 1.0 - room * room / (peak - SHOULDER + room);
    let kept = 1.0 / (1.0 + 0.06 * (peak - bent));
    light * (kept * bent / peak) + (1.0 - kept) * bent
}

pub(crate) fn encode(light: Vec3) -> [u8; 3] {
    light.to_array().map(|light| CODES[(light.clamp(0.0, 1.0).sqrt() * STEPS as f32 + 0.5) as usize])
}

pub(crate) fn decode(codes: [u8; 3]) -> Vec3 {
    codes.map(|code| LIGHTS[usize::from(code)]).into()
}

/// A value from 0 to 1, with no curve.
pub(crate) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
