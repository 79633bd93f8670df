//! How images are addressed, filtered and converted.

use matbake_bake::Size;
use matbake_graph::{Files, Graph};
use matbake_images::Channels;

use crate::support::{assert_near, assert_value, document, lanes, picture, read, sized, text, told, try_lanes};

#[test]
fn an_image_at_its_own_size_gives_its_texels_upright() {
    assert_near(&lanes(&document("image n:float file:filename=quad.png"), "n", [2, 2])[0], &[0.0, 0.2, 0.4, 1.0], 1e-7);
}

#[test]
fn address_modes_apply_to_each_tap() {
    // The bottom row, at the left edge and a texel and a half past it.
    for (mode, expected) in
        [("periodic", [0.7, 0.4]), ("clamp", [0.4, 0.4]), ("mirror", [0.4, 1.0]), ("constant", [0.5, 0.6])]
    {
        for (u, expected) in ["0", "-0.75"].into_iter().zip(expected) {
            let inputs = format!("default:float=0.6 texcoord:vector2={u},0.25 uaddressmode:string={mode}");
            assert_value(&format!("image n:float file:filename=quad.png {inputs}"), &[expected]);
        }
    }
}

#[test]
fn the_level_is_the_same_whether_or_not_the_coordinate_is_seen_to_be_affine() {
    let codes = Vec::from_iter((0..32 * 24).map(|at: u32| (at.wrapping_mul(2_654_435_761) >> 24) as u8));
    let files = Files::default().with_file("a", picture(Size::new(32, 24), Channels::Grey, &codes));
    for filter in ["linear", "closest"] {
        let lines = format!(
            "texcoord uv:vector2\nmultiply plain:vector2 in1:vector2@uv in2:vector2=1.37,0.9
            modulo hidden:vector2 in1:vector2@plain in2:float=100\nsubtract moved:vector2 in1:vector2@hidden in2:float=0.5
            absval opaque:vector2 in:vector2@moved\nmax bent:vector2 in1:vector2@hidden in2:vector2@opaque
            image a:float file:filename=a texcoord:vector2@plain filtertype:string={filter}
            image b:float file:filename=a texcoord:vector2@bent filtertype:string={filter}"
        );
        let document = read(&text("1.39", &lines), &files).unwrap();
        let [affine, general] = ["a", "b"].map(|node| lanes(&document, node, [16, 16]).remove(0));
        // The two coordinates agree away from the left and the bottom.
        for row in 0..8 {
            assert_near(&general[16 * row + 8..][..8], &affine[16 * row + 8..][..8], 1e-4);
        }
    }
}

#[test]
fn colours_are_converted_after_filtering_and_only_if_a_space_is_stated() {
    // One texel is the mean of the four, 102.
    assert_value("image n:color3 file:filename=quad.png", &[0.4; 3]);
    assert_value(
        "image n:color4 file:filename=quad.png;colorspace=srgb_texture",
        &[0.132_868, 0.132_868, 0.132_868, 1.0],
    );
    assert_value("image n:vector3 file:filename=quad.png;colorspace=srgb_texture", &[0.4; 3]);
}

#[test]
fn a_missing_image_is_an_error_unless_the_node_states_a_default() {
    let document =
        document("image bare:float file:filename=gone.png\nimage n:float file:filename=gone.png default:float=0.5");
    let error = told(&try_lanes(&document, "bare", sized([1, 1])).unwrap_err());
    assert!(error.starts_with("test.mtlx:2: cannot read `gone.png`"), "{error}");
    assert_near(&lanes(&document, "n", [1, 1])[0], &[128.0 / 255.0], 1e-7);
    let graph = Graph::from(
        crate::support::document("image n:float file:filename=gone.png default:float=0\noutput o:float@n")
            .bakes()
            .unwrap()
            .remove(0),
    );
    assert!(graph.warnings()[0].to_string().contains("`gone.png`"), "{:?}", graph.warnings());
}

#[test]
fn a_url_is_never_read_even_with_a_default() {
    let document = document("image n:float file:filename=https://example.invalid/a.png default:float=1");
    assert!(
        told(&try_lanes(&document, "n", sized([1, 1])).unwrap_err())
            .starts_with("test.mtlx:2: `https://example.invalid/a.png` is a URL")
    );
}

#[test]
fn each_udim_tile_is_a_bake_with_its_own_file() {
    let grey = |code| picture(Size::new(1, 1), Channels::Grey, &[code]);
    let files = Files::default().with_file("1001.u1_v1", grey(0)).with_file("1012.u2_v2", grey(255));
    let lines = r#"<geominfo name="g"><geomprop name="udimset" type="stringarray" value="1012, 1001"/></geominfo>
        image n:float file:filename=<UDIM>.<UVTILE>
        output o:float@n"#;
    let bakes = read(&text("1.39", lines), &files).unwrap().bakes().unwrap();
    assert_eq!(Vec::from_iter(bakes.iter().map(|bake| bake.udim())), [Some(1001), Some(1012)]);
    for (bake, expected) in bakes.into_iter().zip([0.0, 1.0]) {
        assert_eq!(bake.images().len(), 1);
        let (planes, _) = crate::support::baker().prepare(&bake.into(), &sized([1, 1])).unwrap().planes().unwrap();
        assert_eq!(planes["o"].lanes(), [[expected]]);
    }
}

#[test]
fn a_material_needs_its_images_whatever_their_defaults_but_not_each_tile() {
    let checked = |file: &str| {
        let lines = format!(
            r#"image n:float file:filename={file} default:float=0
            gltf_pbr s:surfaceshader roughness:float@n
            <geominfo name="g"><geomprop name="udimset" type="stringarray" value="1001"/></geominfo>"#
        );
        document(&lines).bakes().unwrap()[0].check().map_err(|error| told(&error))
    };
    let error = checked("gone.png").unwrap_err();
    assert!(error.starts_with("test.mtlx:2: cannot read `gone.png`"), "{error}");
    assert_eq!(checked("gone.<UDIM>.png"), Ok(()));
}
