//! A blur of a wave is the same wave, lower by a factor that the kernel's transform gives.

use std::f32::consts::{PI, TAU};

use crate::support::{assert_near, document, lanes};

/// It does not tile, so a blur that wrapped or clamped at the edges would differ there.
const WAVES: [f32; 2] = [1.7, 2.3];

fn wave(size: &str, filter: &str) -> String {
    format!(
        "texcoord uv:vector2\ndotproduct phase:float in1:vector2@uv in2:vector2={},{}\nsin wave:float in:float@phase
        blur n:float in:float@wave size:float{size} filtertype:string={filter}\n",
        WAVES[0] * TAU,
        WAVES[1] * TAU
    )
}

fn gain(size: f32, filter: &str) -> f32 {
    let along = |waves: f32| match filter {
        "box" => (PI * waves * size).sin() / (PI * waves * size),
        _ => (-2.0 * (PI * waves * size / 6.0).powi(2)).exp(),
    };
    along(WAVES[0]) * along(WAVES[1])
}

#[test]
fn size_is_the_kernels_width_in_uv_at_any_resolution() {
    for filter in ["box", "gaussian"] {
        // The second runs on a coarser grid across, and the third on a coarser input.
        for (size, sides) in [(0.2, [48, 48]), (0.3, [301, 40]), (2.0, [256, 33])] {
            let document = document(&wave(&format!("={size}"), filter));
            let expected =
                Vec::from_iter(lanes(&document, "wave", sides)[0].iter().map(|wave| wave * gain(size, filter)));
            assert_near(&lanes(&document, "n", sides)[0], &expected, 0.01);
        }
    }
}

#[test]
fn a_varying_size_blurs_each_texel_by_its_own() {
    for filter in ["box", "gaussian"] {
        let document = document(&(wave("@size", filter) + "ramplr size:float valuer:float=0.35"));
        let [wave, size, blurred] = ["wave", "size", "n"].map(|node| lanes(&document, node, [96, 64]).remove(0));
        let expected = Vec::from_iter(wave.iter().zip(size).map(|(wave, size)| wave * gain(size, filter)));
        assert_near(&blurred, &expected, 0.025);
    }
}

#[test]
fn blurs_nest_and_have_derivatives() {
    let more = "blur twice:float in:float@n size:float=0.2\nheighttonormal normal:vector3 in:float@twice
        multiply lower:float in1:float@wave in2:float=GAIN\nheighttonormal expected:vector3 in:float@lower";
    let document = document(&(wave("=0.2", "box") + &more.replace("GAIN", &gain(0.2, "box").powi(2).to_string())));
    for sides in [[64, 64], [63, 65]] {
        assert_near(&lanes(&document, "normal", sides).concat(), &lanes(&document, "expected", sides).concat(), 0.004);
    }
}

#[test]
fn a_size_of_zero_changes_nothing() {
    let document = document(&wave("=0", "gaussian"));
    assert_eq!(lanes(&document, "n", [9, 9]), lanes(&document, "wave", [9, 9]));
}
