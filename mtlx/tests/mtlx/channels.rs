//! Which channel holds each input of a shader.

use std::collections::BTreeMap;

use matbake_bake::Size;
use matbake_graph::{AlphaMode, File, Files, Graph, Tiling};
use matbake_images::{Channels, Pixels, Samples};
use matbake_mtlx::{Held, Mtlx};

use crate::support::{assert_near, baker, document, images, read, sized, text, told, value, xml};

/// A material of the shader `s`, beside a ramp `u` from 0 to 1.
fn material(lines: &str) -> Mtlx {
    let displaced = if lines.contains("displacement d:") { "displacementshader:displacementshader@d" } else { "" };
    let rest =
        format!("ramplr u:float valuer:float=1\nsurfacematerial m:material surfaceshader:surfaceshader@s {displaced}");
    document(&format!("{lines}\n{rest}")).bakes().unwrap().remove(0)
}

/// Each channel at the middle of the square.
fn middle(graph: &Graph) -> BTreeMap<String, Vec<f32>> {
    let (planes, _) = baker().prepare(graph, &sized([1, 1])).unwrap().planes().unwrap();
    planes.into_iter().map(|(name, plane)| (name, plane.lanes().concat())).collect()
}

#[test]
fn the_four_shaders_give_their_defaults() {
    let defaults = [
        ("standard_surface", 0.8, 0.2, 0.0),
        ("open_pbr_surface", 0.8, 0.3, 0.0),
        ("gltf_pbr", 1.0, 1.0, 1.0),
        ("UsdPreviewSurface", 0.18, 0.5, 0.0),
    ];
    for (kind, base, roughness, metallic) in defaults {
        let graph = Graph::from(material(&format!("{kind} s:surfaceshader")));
        assert_eq!((graph.maps(), graph.alpha(), graph.warnings()), (vec!["base", "orm"], AlphaMode::Opaque, &[][..]));
        let channels = middle(&graph);
        assert_eq!(
            [&channels["base_color"][..], &channels["roughness"], &channels["metallic"]].concat(),
            [base, base, base, roughness, metallic]
        );
    }
}

#[test]
fn weights_multiply_colours_and_green_turns_down() {
    let graph = Graph::from(material(
        "normalmap map:vector3 in:vector3=0.5,0.8,0.9
        standard_surface s:surfaceshader base:float@u emission:float=4 emission_color:color3=1,0.5,0 opacity:color3=0,1,0 normal:vector3@map specular_IOR:float=1.33",
    ));
    let channels = middle(&graph);
    let found = ["base_color", "emissive", "opacity", "normal"].map(|name| &channels[name][..]).concat();
    assert_near(&found, &[0.4, 0.4, 0.4, 4.0, 2.0, 0.0, 0.674_082, 0.0, -0.6, 0.8], 1e-5);
    assert_eq!((graph.alpha(), graph.declaration().appearance.ior), (AlphaMode::Blend, Some(1.33)));
}

#[test]
fn alpha_modes_follow_the_shader() {
    let cases = [
        ("gltf_pbr s:surfaceshader alpha:float@u", AlphaMode::Opaque),
        (
            "gltf_pbr s:surfaceshader alpha:float@u alpha_mode:integer=1 alpha_cutoff:float=0.3",
            AlphaMode::Mask { cutoff: 0.3 },
        ),
        ("gltf_pbr s:surfaceshader alpha:float@u alpha_mode:integer=2", AlphaMode::Blend),
        (
            "UsdPreviewSurface s:surfaceshader opacity:float@u opacityThreshold:float=0.25",
            AlphaMode::Mask { cutoff: 0.25 },
        ),
        ("open_pbr_surface s:surfaceshader geometry_opacity:float@u", AlphaMode::Blend),
    ];
    for (shader, expected) in cases {
        let graph = Graph::from(material(shader));
        assert_eq!(
            (graph.alpha(), graph.channels().contains(&"opacity")),
            (expected, expected != AlphaMode::Opaque),
            "{shader}"
        );
    }
}

#[test]
fn a_height_is_the_displacements_share_of_the_relief() {
    let of_a_share = Graph::from(material(
        "standard_surface s:surfaceshader\ndisplacement d:displacementshader displacement:float@u scale:float=0.02",
    ));
    assert_near(&[middle(&of_a_share)["height"][0], of_a_share.declaration().appearance.relief], &[0.5, 0.02], 1e-6);
    let wide = Graph::from(material(
        "ramptb v:float valueb:float=-3 valuet:float=5\nUsdPreviewSurface s:surfaceshader displacement:float@v",
    ));
    assert_near(&[middle(&wide)["height"][0], wide.declaration().appearance.relief], &[0.5, 8.0], 1e-3);
}

#[test]
fn a_height_that_range_analysis_cannot_bound_is_measured() {
    let shaders = "standard_surface s:surfaceshader\ndisplacement d:displacementshader displacement:float@h";
    let floats = Pixels::new(Size::new(2, 1), Channels::Grey, Samples::F32(vec![-2.0, 6.0])).unwrap();
    let files = Files::default().with_file("h.exr", File::from_pixels("h.exr", floats));
    let lines = format!(
        "image h:float file:filename=h.exr\n{shaders}
        surfacematerial m:material surfaceshader:surfaceshader@s displacementshader:displacementshader@d"
    );
    let of_an_image = Graph::from(read(&text("1.39", &lines), &files).unwrap().bakes().unwrap().remove(0));
    assert_near(&[middle(&of_an_image)["height"][0], of_an_image.declaration().appearance.relief], &[0.5, 8.0], 1e-3);

    // (2u)² − 2u + ¾ is from ½ to 2¾, but its bounds hold 0. Its inverse is then from 4/11 to 2.
    let of_a_quotient = Graph::from(material(&format!(
        "multiply t:float in1:float@u in2:float=2\nmultiply tt:float in1:float@t in2:float@t
        subtract p:float in1:float@tt in2:float@t\nadd q:float in1:float@p in2:float=0.75
        divide h:float in1:float=1 in2:float@q\n{shaders}"
    )));
    let (spread, relief) = (2.0 - 4.0 / 11.0, of_a_quotient.declaration().appearance.relief);
    let at_the_middle = (4.0 / 3.0 - 4.0 / 11.0 + spread / 4.0) / (1.5 * spread);
    assert_near(&[middle(&of_a_quotient)["height"][0], relief], &[at_the_middle, 1.5 * spread], 1e-2);
}

#[test]
fn any_other_varying_input_has_a_map_and_a_constant_one_a_warning() {
    let graph = Graph::from(material(
        "add ior:float in1:float@u in2:float=1
        standard_surface s:surfaceshader coat:float@u sheen:float@u coat_IOR:float@ior specular:float=0.3 subsurface:float=0",
    ));
    assert_eq!(graph.maps(), ["base", "orm", "sheen_input", "coat", "coat_IOR"]);
    let (least, greatest) = graph.declaration().channel("coat_IOR").unwrap().range.unwrap();
    assert_near(&[least, greatest], &[1.0, 2.0], 1e-3);
    assert_eq!(
        graph.warnings()[1].to_string(),
        "test.mtlx:3:1: no channel holds `specular`; only the `materialx` preset keeps them"
    );
    let layered = Graph::from(material("gltf_pbr s:surfaceshader clearcoat:float@u transmission:float=1"));
    assert_eq!(layered.maps(), ["base", "orm", "clearcoat", "transmission"]);
}

#[test]
fn a_description_folds_constants_and_stops_before_a_normal_map() {
    let bake = material(
        "multiply big:float in1:float=3 in2:float=4\nconvert texel:vector3 in:float@u\nnormalmap map:vector3 in:vector3@texel scale:float=2
        bump bumped:vector3 height:float@u
        standard_surface s:surfaceshader emission:float@big normal:vector3@map coat_normal:vector3@bumped base:float@u
        displacement d:displacementshader displacement:float@u",
    );
    let description = bake.describe().unwrap();
    let channel = |name: &str| Held::Channel { name: name.into(), range: (0.0, 1.0) };
    let inputs =
        Vec::from_iter(description.surface.unwrap().inputs.into_iter().map(|input| (input.value, input.normal_map)));
    assert_eq!(inputs[0], (channel("base"), None));
    assert_eq!(inputs[1].1, Some(vec![1.0]));
    assert_eq!(inputs[2..], [(Held::Numbers(vec![12.0]), None), (channel("normal"), Some(vec![2.0]))]);
    // It links the same node as `base`, so the two share a channel.
    assert_eq!(description.displacement.unwrap().inputs[0].value, channel("base"));
    assert_eq!(middle(&bake.by_input().into())["normal"], [0.5; 3]);
    assert_eq!(value(bake.document(), "s/normal"), [0.5; 3]);
}

#[test]
fn a_users_shader_has_the_channels_of_the_one_that_it_wraps() {
    let wrapper = |inner: &str| {
        material(&format!(
            r#"<nodedef name="ND_mine" node="mine"><input name="wear" type="float"/><output name="out" type="surfaceshader"/></nodedef>
            <nodegraph name="G" nodedef="ND_mine">
            {inner}
            output out:surfaceshader@inner
            </nodegraph>
            mine s:surfaceshader wear:float@u"#
        ))
    };
    let standard = wrapper("gltf_pbr inner:surfaceshader roughness:float@$wear");
    let shader = standard.describe().unwrap().surface.unwrap();
    assert!(
        shader.kind == "mine"
            && shader.definitions.starts_with("<nodedef")
            && shader.definitions.ends_with("</nodegraph>")
    );
    assert_eq!(middle(&standard.into())["roughness"], [0.5]);
    assert_eq!(Graph::from(wrapper("surface inner:surfaceshader")).maps(), ["wear"]);
}

#[test]
fn it_tiles_where_its_values_repeat() {
    let cases = [
        ("tiledimage n:float file:filename=quad.png uvtiling:vector2=3,2 uvoffset:vector2=0.1,0.7", Tiling::Both),
        ("tiledimage n:float file:filename=quad.png uvtiling:vector2=2.5,2", Tiling::V),
        ("image n:float file:filename=quad.png vaddressmode:string=clamp", Tiling::U),
        ("checkerboard c:color3\nextract n:float in:color3@c", Tiling::Both),
        ("noise2d n:float", Tiling::None),
    ];
    for (nodes, expected) in cases {
        let graph = Graph::from(material(&format!("{nodes}\ngltf_pbr s:surfaceshader roughness:float@n")));
        assert_eq!(graph.declaration().tiling, expected, "{nodes}");
    }
}

#[test]
fn without_a_material_the_outputs_are_the_maps() {
    let lines =
        "noise2d n:color3\noutput a_b:color3@n\n<nodegraph name='a'>\nconstant c:float\noutput B:float@c\n</nodegraph>";
    assert_eq!(Graph::from(document(lines).bakes().unwrap().remove(0)).maps(), ["a_b", "a_B_output"]);
}

#[test]
fn a_wrapper_whose_text_would_mean_something_else_elsewhere_is_described_as_what_it_wraps() {
    let plain = "constant c:color3 value:color3=0.5,0.5,0.5";
    let cases = [
        (r#"version="1.38" colorspace="lin_rec709""#, plain, "mine"),
        (r#"version="1.39" colorspace="acescg""#, plain, "gltf_pbr"),
        (r#"version="1.39" namespace="studio""#, plain, "gltf_pbr"),
        (r#"version="1.39""#, "image c:color3 file:filename=quad.png", "gltf_pbr"),
        (r#"version="1.38""#, "swizzle c:color3 in:float=0.5 channels:string=rrr", "gltf_pbr"),
    ];
    for (root, color, kind) in cases {
        let lines = format!(
            r#"<materialx {root}>
            <nodedef name="ND_mine" node="mine"><input name="wear" type="float"/><output name="out" type="surfaceshader"/></nodedef>
            <nodegraph name="G" nodedef="ND_mine">
            {color}
            gltf_pbr inner:surfaceshader base_color:color3@c roughness:float@$wear
            output out:surfaceshader@inner
            </nodegraph>
            mine s:surfaceshader wear:float=0.25
            </materialx>"#
        );
        let shader = read(&xml(&lines), &images()).unwrap().bakes().unwrap()[0].describe().unwrap().surface.unwrap();
        assert_eq!(
            (&*shader.name, &*shader.kind, shader.definitions.is_empty()),
            ("s", kind, kind != "mine"),
            "{root}"
        );
        let names = Vec::from_iter(shader.inputs.iter().map(|input| &*input.name));
        assert_eq!(names, if kind == "mine" { vec!["wear"] } else { vec!["base_color", "roughness"] });
        assert_eq!(shader.inputs.last().unwrap().value, Held::Numbers(vec![0.25]));
    }
}

#[test]
fn a_material_that_links_nothing_is_left_out_unless_it_is_alone() {
    let empty = "surfacematerial empty:material surfaceshader:surfaceshader=";
    assert_eq!(material(&format!("{empty}\ngltf_pbr s:surfaceshader")).name(), Some("m"));
    assert_eq!(told(&document(empty).bakes().unwrap()[0].check().unwrap_err()), "test.mtlx:2: it links no shader");
}

#[test]
fn a_displacement_by_itself_is_a_height() {
    let lines = "ramplr u:float valuer:float=1\ndisplacement d:displacementshader displacement:float@u";
    let graph = Graph::from(document(lines).bakes().unwrap().remove(0));
    assert_eq!((graph.maps(), &middle(&graph)["height"][..]), (vec!["height"], &[0.5][..]));
}

#[test]
fn a_mix_of_shaders_is_refused_as_such() {
    let error = told(&material("mix s:surfaceshader mix:float@u").check().unwrap_err());
    assert!(error.starts_with("test.mtlx:2: a `mix` of shaders cannot be baked"), "{error}");
}
