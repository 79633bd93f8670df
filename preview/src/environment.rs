//! The studio around the material: a room with a window and soft boxes, blurred for each roughness.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::image::{Blend, Image};

/// For roughnesses evenly spaced from 0 to 1: the side of the map, and the rays for each texel.
const LEVELS: [(usize, u32); 9] =
    [(256, 1), (128, 8), (64, 48), (40, 96), (24, 192), (20, 256), (16, 256), (16, 256), (16, 512)];

/// A glowing rectangle.
struct Lamp {
    toward: Vec3,
    /// The tangents of half its width and height.
    reach: Vec2,
    light: Vec3,
    /// The width of the dark cross that parts it into panes.
    bars: f32,
}

const LAMPS: [Lamp; 5] = [
    // The window that the key light shines through.
    Lamp { toward: vec3(-0.66, 0.5, 0.56), reach: vec2(0.3, 0.26), light: vec3(3.3, 3.2, 3.0), bars: 0.018 },
    // A broad, dim box over the eye's shoulder, for a flat metal to reflect.
    Lamp { toward: vec3(0.0, 0.36, 0.93), reach: vec2(0.36, 0.26), light: vec3(0.55, 0.55, 0.55), bars: 0.0 },
    Lamp { toward: vec3(0.92, 0.15, 0.36), reach: vec2(0.09, 0.5), light: vec3(1.7, 1.85, 2.1), bars: 0.0 },
    // These two are behind, and draw the rim of a dark sphere.
    Lamp { toward: vec3(0.68, 0.2, -0.7), reach: vec2(0.25, 0.7), light: vec3(2.6, 2.9, 3.4), bars: 0.0 },
    Lamp { toward: vec3(-0.2, 0.8, -0.56), reach: vec2(0.6, 0.2), light: vec3(1.6, 1.6, 1.6), bars: 0.0 },
];

/// Maps of the whole sphere of directions, each a disc with the eye's direction in its middle.
pub(crate) struct Environment(Vec<Image<Vec3>>);

pub(crate) static STUDIO: LazyLock<Environment> = LazyLock::new(Environment::new);

impl Environment {
    fn new() -> Self {
        let map = |side: usize, light: &dyn Fn(Vec3) -> Vec3| {
            let centre = |at: usize| (vec2((at % side) as f32, (at / side) as f32) + 0.5) / side as f32;
            Image { size: [side; 2], texels: (0..side * side).map(|at| light(direction(centre(at)))).collect() }
        };
        let sharp = map(LEVELS[0].0, &room);
        let blurred = LEVELS.iter().zip(0u8..).skip(1).map(|(&(side, rays), step)| {
            let rays = lobe(f32::from(step) / (LEVELS.len() - 1) as f32, rays);
            let total: f32 = rays.iter().map(|ray| ray.z).sum();
            // A few rays through a sharp map would leave ghosts of each lamp.
            let source = sharp.resized([(2 * side).min(LEVELS[0].0); 2]);
            map(side, &|axis| {
                let (x, y) = axis.any_orthonormal_pair();
                let seen = |ray: &Vec3| source.sample(place(x * ray.x + y * ray.y + axis * ray.z)) * ray.z;
                rays.iter().map(seen).sum::<Vec3>() / total
            })
        });
        let mut levels: Vec<_> = blurred.collect();
        levels.insert(0, sharp);
        Self(levels)
    }

    /// The light that a GGX lobe of this roughness gathers around a direction.
    #[inline]
    pub fn reflected(&self, direction: Vec3, roughness: f32) -> Vec3 {
        let (uv, level) = (place(direction), roughness * (LEVELS.len() - 1) as f32);
        let below = (level as usize).min(LEVELS.len() - 2);
        self.0[below].sample(uv).toward(self.0[below + 1].sample(uv), level - below as f32)
    }

    /// What a white matt surface shows. The roughest lobe is the cosine.
    #[inline]
    pub fn diffused(&self, normal: Vec3) -> Vec3 {
        self.0[LEVELS.len() - 1].sample(place(normal))
    }
}

/// The disc's radius leaves a margin, so that no sample wraps to the far side.
const DISC: f32 = 0.46;

/// Lambert's equal-area projection.
#[inline]
fn place(direction: Vec3) -> Vec2 {
    (direction.truncate() / (2.0 + 2.0 * direction.z).max(1e-4).sqrt()).clamp(Vec2::NEG_ONE, Vec2::ONE) * DISC + 0.5
}

fn direction(uv: Vec2) -> Vec3 {
    let point = (uv - 0.5) / DISC;
    let square = point.length_squared().min(1.0);
    (point * 2.0 * (1.0 - square).sqrt()).extend(1.0 - 2.0 * square)
}

/// Rays spread as GGX reflects them about the z axis, without those below the surface.
fn lobe(roughness: f32, rays: u32) -> Vec<Vec3> {
    let alpha = roughness * roughness;
    let ray = |number: u32| {
        let share = (number as f32 + 0.5) / rays as f32;
        let cosine = 2.0 * (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share) - 1.0;
        let (y, x) = libm::sincosf(number as f32 * 0.618_034 * TAU);
        (vec2(x, y) * (1.0 - cosine * cosine).max(0.0).sqrt()).extend(cosine)
    };
    (0..rays).map(ray).filter(|ray| ray.z > 0.0).collect()
}

fn room(direction: Vec3) -> Vec3 {
    let floor = vec3(0.075, 0.068, 0.06).toward(vec3(0.24, 0.22, 0.195), rise(-0.12, -0.8, direction.y));
    let wall = vec3(0.44, 0.44, 0.44).toward(vec3(0.2, 0.23, 0.28), rise(-0.1, 0.7, direction.y));
    let lamps = LAMPS.iter().map(|lamp| {
        let axis = lamp.toward.normalize();
        let across = Vec3::Y.cross(axis).normalize();
        let at = vec2(direction.dot(across), direction.dot(axis.cross(across))).abs() / direction.dot(axis).max(1e-3);
        let pane = rise(-0.02, 0.0, at.min_element() - 1.5 * lamp.bars);
        lamp.light * pane * rise(0.025, -0.025, (at - lamp.reach).max_element())
    });
    floor.toward(wall, rise(-0.2, -0.14, direction.y)) + lamps.sum::<Vec3>()
}

/// A smooth step from 0 at `start` to 1 at `end`.
fn rise(start: f32, end: f32, at: f32) -> f32 {
    let t = ((at - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
