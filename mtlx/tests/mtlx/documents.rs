//! The rules of documents: links, nodedefs, tokens, units, colour spaces, older versions, includes and libraries.

use std::collections::BTreeMap;
use std::fs;

use matbake_graph::{File, Files, ParamValue};
use matbake_mtlx::Document;

use crate::support::{assert_near, assert_value, document, images, read, text, value};

/// `twice` doubles its input, which is 3 by default.
const TWICE: &str = r#"<nodedef name="ND_twice" node="twice">
    input in:float=3
    output out:float
    </nodedef><nodegraph name="NG_twice" nodedef="ND_twice">
    add sum:float in1:float@$in in2:float@$in
    output out:float@sum
    </nodegraph>
    "#;

#[test]
fn links_lead_through_graphs_outputs_and_interfaces_in_any_order() {
    assert_value(
        r#"add n:float in1:float@/second in2:float;output=top
        <nodegraph name="second">
        input x:float@/first.b
        multiply m:float in1:float@$x in2:float=10
        output only:float@m
        </nodegraph><nodegraph name="first">
        input v:vector2@root
        separate2 s:multioutput in:vector2@$v
        output a:float@s.outx
        output b:float@s.outy
        </nodegraph>
        <constant name="root" type="vector2"><input name="value" type="vector2" value=" 1  2 "/></constant>
        output top:float@/first.a"#,
        &[21.0],
    );
}

#[test]
fn a_nodedef_is_chosen_by_name_types_and_version_and_can_inherit() {
    let more = r#"<nodedef name="ND_old" node="twice" version="0.5" inherit="ND_twice">
        input in:float=4
        </nodedef><nodedef name="ND_wide" node="twice">
        input in:vector2=1,2
        output out:float
        </nodedef><nodegraph name="G">
        extract x:float in:vector2@$in index:integer=1
        output other_name:float@x
        </nodegraph><implementation name="I" nodedef="ND_wide" nodegraph="G"/>
        <nodedef name="ND_big" node="big" inherit="ND_add_float">
        input in2:float=100
        </nodedef>"#;
    let cases = [
        ("twice n:float", 6.0),
        ("twice n:float in:float=5", 10.0),
        ("twice n:float;version=0.5", 8.0),
        ("twice n:float in:vector2=7,9", 9.0),
        ("twice n:float;nodedef=ND_wide", 2.0),
        ("twice inner:float\ntwice n:float in:float@inner", 12.0),
        ("big n:float in1:float=1", 101.0),
        ("add base:float in1:float=1 in2:float=2\nadd n:float;inherit=base in2:float=5", 6.0),
    ];
    cases.into_iter().for_each(|(nodes, expected)| assert_value(&format!("{TWICE}{more}\n{nodes}"), &[expected]));
}

#[test]
fn a_geometric_input_obeys_a_literal() {
    assert_value("ramplr n:float valuer:float=1", &[0.5]);
    assert_value("ramplr n:float valuer:float=1 texcoord:vector2=0.2,0", &[0.2]);
    assert_value("geompropvalue n:color4 geomprop:string=paint default:color4=1,1,1,0", &[0.0, 0.0, 0.0, 1.0]);
    assert_value("UsdPrimvarReader n:vector2 varname:string=st", &[0.5, 0.5]);
}

#[test]
fn the_nearest_token_and_prefix_name_a_file() {
    let graph = |inner: &str| {
        format!(
            r#"token a:string=3
            <nodegraph name="n" fileprefix="1">
            token a:string=02
            <image name="i" type="float">{inner}<input name="file" type="filename" value="[a].png"/></image>
            output out:float@i
            </nodegraph>"#
        )
    };
    assert_value(&graph(""), &[0.4]);
    assert_value(&graph(r#"<token name="a" type="string" value="53"/>"#), &[0.6]);
    let nodedef = r#"<nodedef name="D" node="grey"><token name="code" type="string" value="51"/><output name="out" type="float"/></nodedef>
        <nodegraph name="G" nodedef="D">
        image i:float file:filename=[code].png
        output out:float@i
        </nodegraph>"#;
    assert_value(&format!("{nodedef}\ngrey n:float"), &[0.2]);
    assert_value(
        &format!("{nodedef}\n<grey name='n' type='float'><token name='code' type='string' value='153'/></grey>"),
        &[0.6],
    );
}

#[test]
fn units_become_metres_and_degrees() {
    assert_value("constant n:vector2 value:vector2=1,10;unit=foot;unittype=distance", &[0.3048, 3.048]);
    assert_value("constant n:float value:float=0.1;unit=radian;unittype=angle", &[5.729_578]);
    let own = r#"<unitdef name="U" unittype="distance"><unit name="hand" scale="0.1016"/></unitdef>"#;
    assert_value(&format!("{own}\nconstant n:float value:float=2;unit=hand;unittype=distance"), &[0.2032]);
}

#[test]
fn colour_literals_are_converted_but_not_alpha_vectors_or_defaults() {
    assert_value(
        "constant n:color4;colorspace=srgb_texture value:color4=0.5,0.02,-1,0.5",
        &[0.214_041, 0.001_548, -0.077_399, 0.5],
    );
    assert_value("constant n:color3;colorspace=g22_rec709_scene value:color3=0.5,-1,1", &[0.217_638, 0.0, 1.0]);
    assert_value(
        "constant n:color3;colorspace=gamma22 value:color3=1,0,0;colorspace=acescg",
        &[1.705_051, -0.130_256, -0.024_003],
    );
    assert_value("constant n:vector3;colorspace=srgb_texture value:vector3=0.5,0.5,0.5", &[0.5; 3]);
    assert_value("constant n:color3;colorspace=unheard_of value:color3=0.5,0.5,0.5", &[0.5; 3]);
    assert_near(
        &value(&document("standard_surface s:surfaceshader;colorspace=srgb_texture"), "s/base_color"),
        &[0.8; 3],
        0.0,
    );
}

#[test]
fn older_versions_are_upgraded() {
    let cases: [(&str, &str, &[f32]); 8] = [
        ("1.38", "atan2 n:float in1:float=1 in2:float=0", &[std::f32::consts::FRAC_PI_2]),
        ("1.37", "atan2 n:float in1:float=1 in2:float=0", &[0.0]),
        ("1.38", "switch n:float in1:float=1 which:integer=5", &[1.0]),
        ("1.38", "swizzle n:color4 in:vector3=2,3,4 channels:string=z1w", &[4.0, 1.0, 2.0, 2.0]),
        ("1.38", "constant c:color3 value:color3=2,3,4\nadd n:vector2 in1:vector2@c;channels=b0", &[4.0, 0.0]),
        ("1.37", "swizzle n:float in:color2=2,3 channels:string=a", &[3.0]),
        (
            "1.38",
            "normalmap m:vector3 in:vector3=0.5,0.8,0.9 space:string=object\nadd n:vector3 in1:vector3@m",
            &[0.0, 0.6, 0.8],
        ),
        (
            "1.38",
            "normalmap m:vector3 in:vector3=0.5,1,0.5 tangent:vector3=0,1,0\nadd n:vector3 in1:vector3@m",
            &[-1.0, 0.0, 0.0],
        ),
    ];
    for (version, lines, expected) in cases {
        assert_near(&value(&read(&text(version, lines), &images()).unwrap(), "n"), expected, 1e-6);
    }
    let material = |name| {
        format!(
            r#"<material name="{name}"><shaderref name="s" node="standard_surface"><bindparam name="base" type="float" value="0.5"/></shaderref></material>"#
        )
    };
    let bakes = read(&text("1.37", &(material("a") + &material("b"))), &images()).unwrap().bakes().unwrap();
    let names =
        |bake: &matbake_mtlx::Mtlx| bake.describe().map(|it| (it.material.unwrap(), it.surface.unwrap().name)).unwrap();
    assert_eq!(Vec::from_iter(bakes.iter().map(names)), [("a".into(), "s".into()), ("b".into(), "s2".into())]);
}

#[test]
fn any_usual_encoding_gives_the_same_document() {
    let plain =
        format!("<?xml version='1.0'?>\n<!-- café -- -->\n{}", text("1.39", "constant n:float;doc=a&b value:float=2"));
    let wide = |unit: fn(u16) -> [u8; 2], text: &str| Vec::from_iter(text.encode_utf16().flat_map(unit));
    let encodings = [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        wide(u16::to_le_bytes, &format!("\u{feff}{plain}")),
        wide(u16::to_be_bytes, &plain),
        plain.chars().map(|c| c as u8).collect(),
    ];
    for bytes in encodings {
        assert_eq!(value(&Document::read("a", &bytes, &Files::default(), &[]).unwrap(), "n"), [2.0]);
    }
}

#[test]
fn an_include_keeps_its_own_version_namespace_and_colour_space() {
    let included = text("1.38", &format!("{TWICE}swizzle grey:color3 in:color3=0.5,0,0 channels:string=rrr")).replacen(
        "<materialx",
        r#"<materialx namespace="lib" colorspace="gamma22""#,
        1,
    );
    let files = Files::default().with_file("sub/lib.mtlx", File::from_bytes("lib.mtlx", included.into_bytes()));
    let lines = r#"<xi:include href="sub\lib.mtlx"/><xi:include href="sub/lib.mtlx"/>
        lib:twice two:float in:float=1
        multiply n:color3 in1:color3@lib:grey in2:float@two"#;
    let document = read(&text("1.39", lines), &files).unwrap();
    assert_near(&value(&document, "n"), &[0.435_275; 3], 1e-5);
    assert_eq!(document.files().len(), 1);
}

#[test]
fn a_library_is_a_search_path_and_is_read_only_for_what_the_document_lacks() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("nodes")).unwrap();
    fs::write(folder.path().join("nodes/twice.mtlx"), text("1.39", TWICE)).unwrap();
    fs::write(folder.path().join("nodes/broken.mtlx"), "<materialx><nodedef").unwrap();
    let open = |lines: &str| {
        let files = Files::in_folder(folder.path().join("elsewhere"));
        Document::read("a", text("1.39", lines).as_bytes(), &files, &[folder.path().into()]).unwrap()
    };
    let (included, searched) = (open("<xi:include href='nodes/twice.mtlx'/>\ntwice n:float"), open("twice n:float"));
    assert_eq!((value(&included, "n"), included.searched_libraries(), included.files().len()), (vec![6.0], false, 1));
    assert_eq!((value(&searched, "n"), searched.searched_libraries(), searched.files().len()), (vec![6.0], true, 2));
}

#[test]
fn parameters_are_set_by_name_or_path_and_typed_by_their_ports() {
    let document = document(
        r#"<nodegraph name="g" colorspace="srgb_texture">
        input tint:color3=1,1,1
        input size:float=1
        token code:string=51
        image i:float file:filename=[code].png
        multiply m:color3 in1:color3@$tint in2:float@i
        output out:color3@m
        </nodegraph><nodegraph name="h">
        input size:float=1
        </nodegraph>
        standard_surface s:surfaceshader base_color:color3@/g"#,
    );
    let set = |key: &str, text: &str| document.with_params(&BTreeMap::from([(key.into(), ParamValue::text(text))]));
    let cases: [(&str, &str, &str, &[f32]); 6] = [
        ("tint", "0.5, 1, 0", "g/out", &[0.1, 0.2, 0.0]),
        ("g/tint", "#ff8000", "g/out", &[0.2, 0.043_172, 0.0]),
        ("code", "102", "g/out", &[0.4; 3]),
        ("base_color", "0.25", "s/base_color", &[0.25; 3]),
        ("s/metalness", "1", "s/metalness", &[1.0]),
        ("g/m/in2", "2", "g/out", &[2.0; 3]),
    ];
    for (key, text, path, expected) in cases {
        assert_near(&value(&set(key, text).unwrap(), path), expected, 1e-5);
    }
    let reason = |key, text| set(key, text).unwrap_err().reason;
    assert_eq!(reason("size", "2"), "several inputs have this name, so give the path of one: `g/size`, `h/size`");
    assert_eq!(reason("tnit", "2"), "there is no input or token `tnit`; did you mean `tint`?");
    assert_eq!(reason("tint", "red"), "expected 3 numbers, found `red`");
    let paths = Vec::from_iter(document.parameters().into_iter().map(|parameter| parameter.path));
    assert_eq!(paths, ["g/tint", "g/size", "g/code", "h/size"]);
}

#[test]
fn the_forms_that_only_version_1_37_has_are_read() {
    let lines = r#"<material name="m"><shaderref name="s" node="UsdPreviewSurface">
        <bindinput name="metalness" type="float" value="0.75"/></shaderref></material>
        constant c:color2 value:color2=0.25,0.5
        over over:color2 fg:color2@c bg:color2=0.5,0.25
        premult premult:color2 in:color2=0.5,0.25
        convert convert:vector2 in:color2@c
        combine2 combine:color4 in1:color2@c in2:color2=0.75,1"#;
    let document = read(&text("1.37", lines), &Files::default()).unwrap();
    document.bakes().unwrap()[0].check().unwrap();
    let found = ["s/metallic", "over", "premult", "convert", "combine"].map(|path| value(&document, path)).concat();
    assert_eq!(found, [0.75, 0.5, 0.625, 0.125, 0.25, 0.25, 0.5, 0.25, 0.5, 0.75, 1.0]);
}
