//! The material's maps, and those of `export` nodes.

use matbake::{AlphaMode, Backend, Graph, Preset, Size};
use matbake_ptex::Definitions;
use serde_json::{Value, json};

use crate::support::*;

/// A material with the usual inputs, in the usual order.
pub fn definitions() -> Definitions {
    let inputs = [
        "albedo_tex:rgb=vec3(1.0)",
        "metallic_tex:f=$metallic",
        "roughness_tex:f=1.0",
        "emission_tex:rgb=vec3(0.0)",
        "normal_tex:rgb=vec3(0.5)",
        "ao_tex:f=1.0",
        "depth_tex:f",
        "opacity_tex:f=1.0",
        "sss_tex:f",
    ];
    let texture = |name: &str, output: Value, inputs: &[&str]| {
        let conditions = Vec::from_iter(inputs.iter().map(|input| format!("$(connected:{input}_tex)"))).join(" or ");
        with(
            json!({"type": "texture", "file_name": format!("$(path_prefix)_{name}.png"), "conditions": conditions}),
            output,
        )
    };
    let files = [
        texture("albedo", json!({"output": 0}), &["albedo"]),
        texture("orm", json!({"output": 1}), &["ao", "roughness", "metallic"]),
        texture("emission", json!({"expression": "vec4($emission_tex($uv), 1.0)"}), &["emission"]),
        texture("normal", json!({"output": 2}), &["normal"]),
        texture("heightmap", json!({"output": 3}), &["depth"]),
        texture("sss", json!({"output": 4}), &["sss"]),
        texture("both", json!({"output": 4, "conditions": "$(connected:sss_tex) and $(connected:ao_tex)"}), &[]),
        json!({"type": "template", "file_name": "$(path_prefix).tres"}),
    ];
    let parameter = |(name, ty, default): (&str, &str, Value)| json!({"name": name, "type": ty, "default": default});
    let parameters = [
        ("albedo_color", "color", json!({"r": 1, "g": 1, "b": 1})),
        ("metallic", "float", json!(0.5)),
        ("roughness", "float", json!(1)),
        ("emission_energy", "float", json!(1)),
        ("depth_scale", "float", json!(0.5)),
        ("flags_transparent", "boolean", json!(false)),
        ("size", "size", json!(5)),
    ];
    let more = json!({
        "preview_shader": "",
        "parameters": parameters.map(parameter),
        "outputs": [
            {"rgba": "vec4($albedo_tex($uv).rgb, $opacity_tex($uv))"},
            {"rgb": "vec3($ao_tex($uv).x, $roughness_tex($uv), $metallic_tex($uv))"},
            {"rgb": "abs(vec3(1, 0, 1) - $normal_tex($uv))"},
            {"f": "1.0 - $depth_tex($uv).x"},
            {"f": "$sss_tex($uv).x"},
        ],
        "exports": {"Another": {"files": [texture("other", json!({"output": 0}), &[])]}, "Godot/Godot 4 Standard": {"files": files}},
    });
    let unlit =
        json!({"shader_model": {"preview_shader": "", "exports": {"Godot": {"files": [{"type": "template"}]}}}});
    Definitions::new()
        .with_text("material", &model("f", "", &inputs, more).to_string())
        .with_text("material_unlit", &unlit.to_string())
}

fn material(parameters: Value, wires: &str) -> Graph {
    let nodes = [
        ("Material", built_in("material", parameters)),
        ("c", shader("rgb", "vec3(0.2, 0.75, 0.125)", &[])),
        ("g", shader("f", "0.25", &[])),
        ("text", json!({"type": "text"})),
    ];
    read_with(&graph(&nodes, wires), &definitions()).unwrap().into()
}

fn texels(graph: &Graph, options: &matbake::Options) -> Vec<(String, Vec<u8>)> {
    let maps = baker(Backend::Interp).prepare(graph, options).unwrap().textures().unwrap().0;
    maps.into_iter().map(|map| (map.map, map.bytes)).collect()
}

const ALL: &str = "c>Material g>Material:2 c>Material:3 c>Material:4 g>Material:6 g>Material:7 g>Material:8";

#[test]
fn maps_are_truncated_and_hold_no_factor() {
    let graph = material(
        json!({"albedo_color": {"r": 0.5, "g": 0, "b": 1}, "roughness": 0.25, "emission_energy": 3, "flags_transparent": true}),
        ALL,
    );
    let expected: [(&str, &[u8]); 6] = [
        ("albedo", &[50, 191, 31, 63]),
        ("orm", &[255, 63, 127, 255]),
        ("normal", &[203, 191, 223, 255]),
        ("emission", &[50, 191, 31, 255]),
        ("heightmap", &[191]),
        ("sss", &[63]),
    ];
    assert_eq!(texels(&graph, &options(None, 1, 1)), expected.map(|(map, bytes)| (map.to_owned(), bytes.to_vec())));
    let appearance = graph.declaration().appearance;
    assert_near(&appearance.factors.base_color, &[0.214_041, 0.0, 1.0], 1e-6);
    assert_eq!((appearance.factors.roughness, appearance.factors.metallic, appearance.relief), (0.25, 1.0, 0.125));
    assert_eq!((appearance.emissive_factor, graph.alpha()), ([3.0; 3], AlphaMode::Blend));
}

#[test]
#[cfg(feature = "project")]
fn with_no_map_the_material_file_has_the_materials_roughness_and_metallic() {
    use matbake::project::{Context, Input, JobSpec};
    let graph = material(json!({"roughness": 0.25, "metallic": 0.75}), "c>Material");
    let cases = [
        (Preset::Gltf, ["\"roughnessFactor\":0.25", "\"metallicFactor\":0.75"]),
        (Preset::Godot, ["roughness=0.25", "metallic=0.75"]),
        (Preset::Usd, ["roughness=0.25", "metallic=0.75"]),
    ];
    for (preset, settings) in cases {
        let out = tempfile::tempdir().unwrap();
        let sets =
            Context::default().bake(&JobSpec::new(Input::graph("a", graph.clone())).preset(preset), &out).unwrap();
        let texts = String::from_iter(sets[0].files.iter().filter_map(|file| std::fs::read_to_string(&file.path).ok()));
        assert!(settings.iter().all(|setting| texts.replace(' ', "").contains(setting)), "{texts}");
    }
}

#[test]
fn a_map_is_made_only_if_its_conditions_hold() {
    let maps = |wires| material(json!({}), wires).maps().join(" ");
    assert_eq!(maps("c>Material"), "albedo");
    assert_eq!(maps("g>Material:1 g>Material:7"), "orm");
    assert_eq!(maps("g>Material:8"), "sss");
    assert_eq!(maps("g>Material:8 g>Material:5"), "orm sss both");
    assert_eq!(material(json!({"size": 7}), "c>Material").size(), Size::new(128, 128));
}

#[test]
fn presets_know_which_way_the_normal_points() {
    let green = |preset| {
        let mut options = options(None, 1, 1);
        options.set.preset = Some(preset);
        texels(&material(json!({}), ALL), &options)
            .into_iter()
            .find(|(map, _)| map.to_lowercase().starts_with('n'))
            .unwrap()
            .1[1]
    };
    assert_eq!([green(Preset::Gltf), green(Preset::Unreal)], [191, 64]);
}

#[test]
fn only_the_maps_that_need_a_refused_node_are_refused() {
    let (graph, mut options) = (material(json!({}), "c>Material text>Material:6"), options(None, 1, 1));
    let error = baker(Backend::Interp).prepare(&graph, &options).err().unwrap();
    assert!(error.to_string().contains("nodes[text]: it cannot be baked: a `text` node needs"), "{error}");
    options.only = vec!["albedo".into()];
    assert_eq!(texels(&graph, &options).len(), 1);
}

#[test]
fn a_graph_with_no_maps_is_refused_but_its_nodes_bake() {
    let cases = [
        ("material", "nothing is wired"),
        ("material_unlit", "exports shader source"),
        ("comment", "no material node"),
    ];
    for (kind, cause) in cases {
        let nodes = [("Material", json!({"type": kind})), ("out", shader("f", "2.0", &[]))];
        let graph = read_with(&graph(&nodes, ""), &definitions()).unwrap().into();
        let error = baker(Backend::Interp).prepare(&graph, &options(None, 1, 1)).err().unwrap().to_string();
        assert!(error.contains("there are no maps to bake") && error.contains(cause), "{error}");
        assert_eq!(centre_of(&graph, "out"), [2.0]);
    }
}

#[test]
fn export_nodes_give_maps_with_safe_names() {
    let export = |suffix: &str| built_in("export", json!({"suffix": suffix, "size": 3}));
    let nodes = [
        ("g", shader("f", "0.25", &[])),
        ("a", export("../Mask")),
        ("b", export("mask")),
        ("my edge", export("$project_$node_$resolution")),
        ("d", export("")),
        ("e", export("albedo")),
        ("idle", export("idle")),
    ];
    let mut document = graph(&nodes, "g>a g>b g>d g>e");
    document["connections"]
        .as_array_mut()
        .unwrap()
        .push(json!({"from": "g", "from_port": 0, "to": "my edge", "to_port": 0}));
    let graph = read(&document);
    assert_eq!((graph.maps(), graph.size()), (vec!["Mask", "mask_2", "my_edge_8", "d", "albedo_2"], Size::new(8, 8)));
    assert_eq!(texels(&graph, &options(None, 1, 1))[0].1, [63, 63, 63, 255]);
}
