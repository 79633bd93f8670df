//! The anti-tiling sampler, drawn over many repeats.

use matbake::nodes::{Levels, Noise};
use matbake::partition::partition;
use matbake::wgsl::emit_anti_tiling;
use matbake::{AntiTiling, MaterialGraph, PbrOutput, Size};

use crate::device::{Gpu, gpu};
use crate::support::*;

const SIDE: usize = 32;
const REPEATS: usize = 16;
const WIDTH: usize = SIDE * REPEATS;

/// One lane of one port over the whole wall.
struct Picture(Vec<f32>);

impl Picture {
    fn of(surface: &Surface, port: &str, lane: usize) -> Self {
        Self(surface[port].iter().map(|texel| texel[lane]).collect())
    }

    fn mean(&self) -> f32 {
        (self.0.iter().map(|&x| f64::from(x)).sum::<f64>() / self.0.len() as f64) as f32
    }

    /// With another picture, moved along by so many pixels.
    fn covariance(&self, other: &Self, shift: usize) -> f32 {
        let (mean, other_mean) = (self.mean(), other.mean());
        Self(self.0.iter().zip(&other.0[shift..]).map(|(a, b)| (a - mean) * (b - other_mean)).collect()).mean()
    }

    fn contrast(&self) -> f32 {
        self.covariance(self, 0).sqrt()
    }

    fn correlation(&self, other: &Self, shift: usize) -> f32 {
        self.covariance(other, shift) / (self.contrast() * other.contrast())
    }
}

/// A wall whose colour is its height, and whose grain runs across. A repeat is two metres.
fn wall(gpu: &Gpu, change: impl FnOnce(&mut AntiTiling)) -> Surface {
    let grain = || Levels::new(Noise::value().periods(4, 8).seed(3)).out_range(0.2, 0.7);
    let output = PbrOutput::new().base_color(grain()).roughness(grain()).height(grain()).normal_strength(0.05);
    let material = MaterialGraph::builder("g").output(output).build().expect("a valid graph");
    let maps = bound(&partition(&material, &[], SIDE as u32).expect("a partition"));
    let mut settings = AntiTiling::default();
    settings.macro_strength = 0.0;
    change(&mut settings);
    let shader = emit_anti_tiling(&settings, [2.0; 2]).expect("valid settings");
    let bindings =
        gpu.bind(&shader.uniforms.bytes(&[].into()).expect("its own values"), maps.iter().enumerate().take(3));
    let arguments = format!("(uv - 0.5) * {REPEATS}.0, 0.0, vec3(uv * {REPEATS}.0 * 2.0, 0.0), vec3(0.0), 0.0");
    let size = Size::new(WIDTH as u32, WIDTH as u32);
    gpu.draw_ports(&shader.core, &["base_color", "normal", "roughness"], &arguments, &bindings, size)
}

#[test]
fn the_lattice_keeps_the_mean_and_the_contrast_and_hides_the_repeat() {
    let Some(gpu) = gpu() else { return };
    let (plain, hidden) = (wall(gpu, |settings| settings.stochastic = false), wall(gpu, |_| ()));
    // The data map is blended plainly, which costs it about a tenth of its contrast.
    for (port, lane, least) in [("base_color", 0, 0.95), ("normal", 1, 0.92), ("roughness", 0, 0.85)] {
        let (plain, hidden) = (Picture::of(&plain, port, lane), Picture::of(&hidden, port, lane));
        let (shift, kept) = (hidden.mean() - plain.mean(), hidden.contrast() / plain.contrast());
        let likeness = [SIDE, SIDE * WIDTH].map(|repeat| [&plain, &hidden].map(|of| of.correlation(of, repeat)));
        println!(
            "{port}: the mean moves by {shift}, {kept} of the contrast is kept, and correlations are {likeness:?}"
        );
        assert!(shift.abs() < 0.005 && (least..1.03).contains(&kept), "{port}");
        assert!(likeness.iter().all(|&[plain, hidden]| plain > 0.98 && hidden.abs() < 0.1), "{port}");
    }
}

#[test]
fn the_lattice_has_no_seams_and_a_quarter_turn_turns_the_normal_too() {
    let Some(gpu) = gpu() else { return };
    for rotate in [false, true] {
        let surface = wall(gpu, |settings| (settings.rotate, settings.cells_per_repeat) = (rotate, 0.5));
        let height = Picture::of(&surface, "base_color", 0).0;
        let slopes =
            [1, WIDTH].map(|step| Picture(height.iter().zip(&height[2 * step..]).map(|(a, b)| a - b).collect()));
        for (lane, step) in [1, WIDTH].into_iter().enumerate() {
            let agreement = slopes[lane].correlation(&Picture::of(&surface, "normal", lane), step);
            assert!(agreement > 0.85, "{agreement} along axis {lane}");
        }
        let grain = slopes[1].contrast() / slopes[0].contrast();
        assert!(if rotate { (0.8..1.25).contains(&grain) } else { grain > 1.5 }, "{grain}");
        let steepest = height.iter().zip(&height[WIDTH..]).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(steepest < 0.25, "{steepest}");
    }
}

#[test]
fn macro_only_reads_plainly_and_moves_the_roughness_against_the_colour() {
    let Some(gpu) = gpu() else { return };
    let (plain, drifted) =
        (wall(gpu, |settings| settings.stochastic = false), wall(gpu, |settings| *settings = AntiTiling::macro_only()));
    assert!(plain["normal"] == drifted["normal"]);
    let drift = |port: &str| Picture(drifted[port].iter().zip(&plain[port]).map(|(a, b)| a[0] / b[0] - 1.0).collect());
    let (colour, roughness) = (drift("base_color"), drift("roughness"));
    assert!(
        colour
            .0
            .iter()
            .zip(&roughness.0)
            .all(|(colour, roughness)| colour.abs() <= 0.12 && (colour + 2.0 * roughness).abs() < 1e-5)
    );
    assert!(colour.contrast() > 0.01 && colour.correlation(&colour, SIDE * WIDTH) > 0.5);
}

#[test]
fn a_repeat_that_is_not_square_is_not_turned_and_bad_settings_are_refused() {
    let mut settings = AntiTiling::default();
    settings.rotate = true;
    let shaders = [[2.0, 2.0], [2.0, 1.0]].map(|tile| emit_anti_tiling(&settings, tile).unwrap());
    assert_valid(&shaders[0].core, "the sampler");
    assert_eq!(shaders.map(|shader| shader.uniforms.params[1].value), [true, false].map(matbake::ParamValue::Bool));
    settings.macro_metres = 0.0;
    assert!(emit_anti_tiling(&settings, [1.0; 2]).unwrap_err().to_string().contains("macro_metres"));
}
