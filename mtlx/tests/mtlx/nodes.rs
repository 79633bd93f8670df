//! What nodes compute. The values are worked out from MaterialX's formulas, or were read from its baker.

use std::collections::BTreeSet;

use crate::support::{assert_near, assert_value, document, lanes, sized, try_lanes, value};

#[test]
fn noises_have_their_check_values() {
    assert_value("cellnoise2d n:float texcoord:vector2=0.5,0.5", &[0xdc3d_74f9_u32 as f32 / 4_294_967_296.0]);
    assert_value("cellnoise2d n:float texcoord:vector2=1.5,-1.5", &[0xfece_62b3_u32 as f32 / 4_294_967_296.0]);
    assert_value("noise2d n:float texcoord:vector2=0.3,0.6", &[0.127_995]);
    assert_value("noise3d n:float position:vector3=0.3,0.6,0.9", &[0.054_826]);
    assert_value("fractal3d n:float position:vector3=0.3,0.6,0.9 octaves:integer=1 amplitude:float=2", &[0.109_652]);
    // With no jitter the points are the cells' centres.
    assert_value("worleynoise2d n:vector3 texcoord:vector2=0.6,0.5 jitter:float=0", &[0.1, 0.9, 1.004_987_6]);
}

#[test]
fn v_points_up_and_position_spans_two_units() {
    let document = document("texcoord uv:vector2\nposition p:vector3");
    assert_eq!(lanes(&document, "uv", [2, 2]), [[0.25, 0.75, 0.25, 0.75], [0.75, 0.75, 0.25, 0.25]]);
    assert_eq!(lanes(&document, "p", [1, 2]), [[0.0, 0.0], [0.5, -0.5], [0.0, 0.0]]);
}

#[test]
fn infinities_and_nan_are_stored_as_a_shader_stores_them() {
    assert_value(
        "divide d:vector3 in1:vector3=1,-1,0 in2:float=0\nclamp n:vector3 in:vector3@d low:float=-2",
        &[1.0, -2.0, -2.0],
    );
    assert_value(
        "power p:vector3 in1:vector3=-2,2,0 in2:float=2\nadd n:vector3 in1:vector3@p in2:float=1",
        &[0.0, 5.0, 1.0],
    );
    assert_value("sqrt r:float in:float=-1\nmax n:float in1:float@r in2:float=-3", &[-3.0]);
    assert_value("ln l:float in:float=-1\nifgreater n:float value1:float@l value2:float=-200 in2:float=7", &[7.0]);
    assert_value("normalize z:vector2\nadd n:vector2 in1:vector2@z in2:float=1", &[0.0, 0.0]);
    assert_value("safepower n:float in1:float=-2 in2:float=2", &[-4.0]);
    assert_value("burn n:color3 fg:color3=0,0.5,1 bg:color3=0.8,0.8,0.8 mix:float=0.5", &[0.0, 0.7, 0.8]);
}

#[test]
fn rounding_and_remainders_go_as_in_glsl() {
    assert_value("round n:vector4 in:vector4=0.5,1.5,-2.5,0.49999997", &[0.0, 2.0, -2.0, 0.0]);
    assert_value("modulo n:vector2 in1:vector2=-0.25,5 in2:vector2=1,-2", &[0.75, -1.0]);
    assert_value(
        "smoothstep n:vector3 in:vector3=0.5,0.2,0.25 low:vector3=0.5,0.6,0 high:vector3=0.5,0.4,1",
        &[1.0, 0.0, 0.15625],
    );
}

#[test]
fn matrices_go_by_rows_and_vectors_stand_to_their_left() {
    let m = "constant m:matrix33 value:matrix33=1,2,0,0,1,0,3,4,1\n";
    assert_value(&format!("{m}transformmatrix n:vector2 in:vector2=1,1 mat:matrix33@m"), &[4.0, 7.0]);
    assert_value(
        &format!("{m}invertmatrix i:matrix33 in:matrix33@m\nextract n:vector3 in:matrix33@i index:integer=2"),
        &[-3.0, 2.0, 1.0],
    );
    assert_value("determinant n:float in:matrix44=0,2,0,0,1,0,0,0,0,0,3,0,5,5,5,4", &[-24.0]);
    assert_value("rotate2d n:vector2 in:vector2=1,0 amount:float=90", &[0.0, -1.0]);
}

#[test]
fn a_switch_follows_a_varying_choice_and_computes_no_other() {
    let document = document(
        "ramplr which:float valuel:float=-1 valuer:float=3
        switch n:float in1:float=1 in2:float=2 in3:float=3 in9:float@absent which:float@which
        switch past:float in1:float=1 which:integer=10",
    );
    assert_eq!(lanes(&document, "n", [4, 1]), [[1.0, 1.0, 2.0, 3.0]]);
    assert_eq!(value(&document, "past"), [0.0]);
}

#[test]
fn varying_octaves_give_what_each_constant_count_does() {
    // The second ramp passes the count at which the octaves become a loop.
    for (most, counts) in [(4, [0, 1, 2, 3]), (40, [5, 15, 25, 35])] {
        let fractal = |name: &str, count: &str| {
            format!("fractal2d {name}:vector2 lacunarity:float=1.1 diminish:float=0.9 octaves:integer{count}\n")
        };
        let constants = String::from_iter(counts.map(|count| fractal(&format!("n{count}"), &format!("={count}"))));
        let document = document(&format!(
            "ramplr r:float valuer:float={most}\nfloor k:integer in:float@r\n{}{constants}",
            fractal("n", "@k")
        ));
        let varying = lanes(&document, "n", [4, 1]);
        for (column, count) in counts.into_iter().enumerate() {
            let constant = lanes(&document, &format!("n{count}"), [4, 1]);
            assert_near(&[varying[0][column], varying[1][column]], &[constant[0][column], constant[1][column]], 1e-6);
        }
        assert!(varying[0][3] != 0.0);
    }
}

/// The height is a noise, so that even sizes take it from a plane, and odd ones compute it again.
#[test]
fn derivatives_are_differences_within_quads_from_the_bottom_left() {
    let document = document("noise2d h:float amplitude:float=3\nheighttonormal n:vector3 in:float@h scale:float=2");
    for [width, height] in [[6, 4], [7, 5]] {
        let (heights, normals) =
            (lanes(&document, "h", [width, height]).remove(0), lanes(&document, "n", [width, height]));
        let at = |column: u32, row: u32| ((height - 1 - row) * width + column) as usize;
        for (column, row) in (0..6).flat_map(|column| (0..4).map(move |row| (column, row))) {
            let across = (heights[at(column | 1, row)] - heights[at(column & !1, row)]) * width as f32;
            let up = (heights[at(column, row | 1)] - heights[at(column, row & !1)]) * height as f32;
            let normal = [-2.0 * across, -2.0 * up, 16.0];
            let length = normal.iter().map(|lane| lane * lane).sum::<f32>().sqrt();
            assert_near(
                &[0, 1, 2].map(|lane| normals[lane][at(column, row)]),
                &normal.map(|lane| lane / length / 2.0 + 0.5),
                1e-5,
            );
        }
    }
}

#[test]
fn bump_works_in_the_flat_frame() {
    let document = document("ramptb h:float valuet:float=12\nbump n:vector3 height:float@h");
    assert_near(&Vec::from_iter(lanes(&document, "n", [4, 4]).iter().map(|lane| lane[5])), &[0.0, -0.6, 0.8], 1e-5);
}

#[test]
fn a_seed_changes_every_noise() {
    for kind in ["noise2d", "fractal3d", "cellnoise2d", "worleynoise3d", "randomfloat", "unifiednoise2d"] {
        let (document, mut seeded) = (document(&format!("{kind} n:float")), sized([3, 3]));
        seeded.seed = 1;
        assert_ne!(try_lanes(&document, "n", seeded).unwrap(), lanes(&document, "n", [3, 3]), "{kind}");
    }
}

/// Each signature with every numeric input linked, so that no name of an input is misspelt in a node's code.
#[test]
fn every_signature_bakes() {
    let field = |text: &str, key: &str| {
        text.split(&format!("\"{key}\": \"")).nth(1).unwrap().split('"').next().unwrap().to_owned()
    };
    let (json, mut kinds) = (matbake_mtlx::signatures_json(), BTreeSet::new());
    let sources = "texcoord vector2:vector2\nposition vector3:vector3\nextract float:float in:vector2@vector2
        convert vector4:vector4 in:vector2@vector2\nconvert color3:color3 in:vector2@vector2\nconvert color4:color4 in:float@float
        round integer:integer in:float@float\nifgreater boolean:boolean value1:float@float value2:float=0.5
        creatematrix matrix33:matrix33 in1:vector3@vector3\ncreatematrix matrix44:matrix44 in1:vector4@vector4";
    for line in json.lines().filter(|line| line.starts_with('{')) {
        let (inputs, outputs) = line.split_once("\"inputs\"").unwrap().1.split_once("\"outputs\"").unwrap();
        let input = |port: &str| match (field(port, "name"), &*field(port, "type")) {
            (name, "filename") => format!(" {name}:filename=quad.png"),
            (_, "string") => String::new(),
            (name, ty) => format!(" {name}:{ty}@{ty}"),
        };
        let last = outputs.rsplit('{').next().unwrap();
        let (kind, name, output, ty) =
            (field(line, "kind"), field(line, "name"), field(last, "name"), field(last, "type"));
        if ty.ends_with("shader") || ["material", "string", "filename"].contains(&&*ty) {
            continue;
        }
        let inputs = String::from_iter(inputs.split('{').skip(1).map(input));
        let end = if ty.starts_with("matrix") {
            format!("determinant end:float in:{ty}@n")
        } else {
            format!("output end:{ty}@n.{output}")
        };
        let document = document(&format!("{sources}\n{kind} n:{ty};nodedef={name}{inputs}\n{end}"));
        let found = try_lanes(&document, "end", sized([2, 2])).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(found.concat().iter().all(|lane| lane.is_finite()), "{name}");
        kinds.insert(kind);
    }
    // Of the 142 kinds of pattern, three are refused and one gives only text. 18 more convert colours, or are glTF's or USD's.
    assert_eq!(kinds.len(), 142 - 4 + 18);
}
