//! Mistakes and limits. Each error has its file and line.

use std::fs;

use matbake_graph::{Files, GraphErrorKind};
use matbake_mtlx::Document;

use crate::support::{document, images, on_a_small_stack, read, sized, text, told, try_lanes, value};

fn refusal(lines: &str) -> String {
    told(&try_lanes(&document(lines), "n", sized([2, 2])).unwrap_err())
}

#[test]
fn a_mistake_in_a_node_names_its_line_and_cause() {
    let cases = [
        ("nosie2d n:float", "2: there is no kind of node `nosie2d`; did you mean `noise2d`?"),
        ("add a:float\nadd n:float inn2:float=1", "3: `add` has no input `inn2`; did you mean `in2`?"),
        (
            "add n:float in1:color3=1,1,1",
            "2: the input `in1` of this `add` is a `float`, not a `color3`; add a `convert` node",
        ),
        (
            "texcoord uv:vector2\nadd n:float in1:float@uv",
            "3: it is a `float`, and is linked to a `vector2`; add a `convert` node",
        ),
        ("add first:float\nadd n:float in1:float@frist", "3: there is no node `frist` here; did you mean `first`?"),
        ("add n:vector2 in1:vector2=1,2,3", "2: expected 2 numbers, found `1,2,3`"),
        ("add n:float in1:float=nan", "2: expected a number, found `nan`"),
        ("add a:float in1:float@n\nadd n:float in1:float@a", "3: the links form a cycle: this port depends on itself"),
        ("flake2d n:multioutput", "2: `flake2d` cannot be baked: matbake does not implement it"),
        (
            "viewdirection n:vector3",
            "2: `viewdirection` cannot be baked: it depends on the viewer, and a texture has none",
        ),
        ("constant n:float value:float=1;unit=ell;unittype=distance", "2: there is no unit `ell` of type `distance`"),
        ("image n:float uaddressmode:string=clamped", "2: there is no mode `clamped`; did you mean `clamp`?"),
        ("constant n:matrix33", "2: no image can hold a `matrix33`"),
    ];
    for (lines, expected) in cases {
        assert_eq!(refusal(lines), format!("test.mtlx:{expected}"));
    }
    assert!(refusal("image n:float file:filename=a.<UDIM>.png").contains("`udimset`"));
}

#[test]
fn a_mistake_fails_only_what_needs_it() {
    let document = document(
        "sheen_bsdf b:BSDF weight:float=0.5\nsurface bad:surfaceshader bsdf:BSDF@b\ngltf_pbr good:surfaceshader
        surfacematerial one:material surfaceshader:surfaceshader@bad\nsurfacematerial two:material surfaceshader:surfaceshader@good",
    );
    let bakes = document.bakes().unwrap();
    assert!(told(&bakes[0].check().unwrap_err()).starts_with("test.mtlx:3: `surface` cannot be baked"));
    assert!(crate::support::baker().prepare(&bakes[0].clone().into(), &sized([1, 1])).is_err());
    assert_eq!((bakes[1].check(), value(&document, "b/weight")), (Ok(()), vec![0.5]));
}

#[test]
fn a_file_that_is_no_document_is_refused_at_its_line() {
    let bomb =
        "<?xml version='1.0'?>\n<!DOCTYPE m [\n<!ENTITY a 'ha'>\n<!ENTITY b '&a;&a;'>\n]>\n<materialx doc='&b;'/>";
    let cases = [
        (bomb.into(), "3: it declares an entity"),
        ("\n<svg/>".into(), "2: the root element is `svg`"),
        ("<materialx>\n<add>\n</materialx>".into(), "3: this is not XML"),
        ("<materialx>\n<add name='a'>".into(), "2: the file ends before this element does"),
        ("<materialx>\n<add name=a/></materialx>".into(), "2: this is not XML"),
        (String::new(), "1: there is no `materialx` element"),
        (text("1.36", ""), "1: its version is `1.36`"),
        (
            text("1.39", "<xi:include href='http://example.invalid/a.mtlx'/>"),
            "2: `http://example.invalid/a.mtlx` is a URL",
        ),
        (text("1.39", "<xi:include href='gone.mtlx'/>"), "2: cannot read `gone.mtlx`"),
        (format!("<materialx>{}", "<a>".repeat(100_000)), "1: elements are nested deeper"),
    ];
    for (text, expected) in cases {
        let error = told(&read(&text, &images()).unwrap_err());
        assert!(error.starts_with(&format!("test.mtlx:{expected}")), "{error}");
    }
}

#[test]
fn an_include_cycle_is_refused_by_whichever_path_it_returns() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    let first = text("1.39", "<xi:include href='sub/b.mtlx'/>");
    fs::write(folder.path().join("a.mtlx"), &first).unwrap();
    fs::write(folder.path().join("sub/b.mtlx"), text("1.39", "\n<xi:include href='../sub/../a.mtlx'/>")).unwrap();
    let error = Document::read("a.mtlx", first.as_bytes(), &Files::in_folder(folder.path()), &[]).unwrap_err();
    assert_eq!(told(&error), "a.mtlx:2: the includes form a cycle: `sub/b.mtlx` includes itself");
}

/// `level{n}` adds two nodes of the kind that `below` gives for n.
fn levels(count: usize, below: impl Fn(usize) -> String) -> String {
    let level = |n| {
        let (head, below) =
            (format!("<nodedef name='D{n}' node='level{n}'><output name='out' type='float'/></nodedef>"), below(n));
        format!(
            "{head}<nodegraph name='G{n}' nodedef='D{n}'>\n{below} a:float\n{below} b:float\nadd c:float in1:float@a in2:float@b\noutput out:float@c\n</nodegraph>\n"
        )
    };
    String::from_iter((0..count).map(level)) + &format!("level{} n:float", count - 1)
}

#[test]
fn nodedefs_that_double_or_recur_are_refused() {
    on_a_small_stack(|| {
        let below = |n: usize| n.checked_sub(1).map_or("noise2d".into(), |n| format!("level{n}"));
        assert!(refusal(&levels(60, below)).ends_with("the graph expands to more than the limit of 250000 ports"));
        assert!(
            refusal(&levels(2, |n| format!("level{}", 1 - n)))
                .ends_with("the graph that implements `level1` uses `level1`")
        );
    });
}

#[test]
fn a_long_chain_needs_no_long_stack_and_a_longer_one_is_refused() {
    on_a_small_stack(|| {
        let chain = |count: usize| {
            let links =
                String::from_iter((0..count).map(|n| format!("add a{}:float in1:float@a{n} in2:float=1\n", n + 1)));
            format!(
                "ramplr a0:float valuer:float=1\n{links}heighttonormal h:vector3 in:float@a{count}\noutput n:float@a{count}"
            )
        };
        let long = document(&chain(4900));
        assert_eq!((value(&long, "n"), crate::support::lanes(&long, "h", [2, 2]).len()), (vec![4900.5], 3));
        assert!(refusal(&chain(5100)).ends_with("there are more links in a row than the limit of 5000"));
    });
}

#[test]
fn the_limit_on_ops_holds() {
    let mut options = sized([4, 4]);
    options.max_ops = 1000;
    let error = try_lanes(&document("worleynoise3d w:float\nblur n:float in:float@w size:float=0.5"), "n", options)
        .unwrap_err();
    assert!(matches!(error.kind(), GraphErrorKind::TooManyOps { limit: 1000, .. }), "{error}");
}
