//! Rewrites the elements of a file of version 1.37 or 1.38 as 1.39 has them.
//!
//! One old form stays: the `channels` attribute, by which a link picks lanes. A `swizzle` becomes a `dot` with one.

use std::collections::HashMap;

use super::tree::{Element, Id, Tree};

/// The nodes that could give a `color2`, and cannot give the `vector2` that this becomes.
const OF_COLORS: &str = "plus minus difference burn dodge screen overlay disjointover in mask matte out over inside outside \
    premult unpremult geomcolor";

/// `root` is that of the file that was parsed last.
pub fn upgrade(tree: &mut Tree, root: Id) {
    let (version, all) = (tree.get(root).version(), (root.0..tree.elements.len() as u32).map(Id));
    if version < 38 {
        all.clone().for_each(|id| rename(tree, id));
        materials(tree, root);
    }
    for id in all {
        match tree.get(id).tag() {
            "swizzle" => swizzle(tree, id),
            "UsdPreviewSurface" if version < 38 && input(tree, id, "metallic").is_none() => {
                input(tree, id, "metalness").into_iter().for_each(|input| tree.set(input, "name", "metallic"));
            }
            kind if version < 38
                && (kind == "convert" || kind == "combine2" || OF_COLORS.split(' ').any(|own| own == kind)) =>
            {
                of_color2(tree, id);
            }
            "atan2" if version < 39 => {
                let names = if version < 38 { ["inx", "iny"] } else { ["iny", "inx"] };
                for (old, new) in ["in1", "in2"].into_iter().zip(names) {
                    input(tree, id, old).into_iter().for_each(|input| tree.set(input, "name", new));
                }
            }
            "switch" if version < 39 => {
                let is_past = |&which: &Id| {
                    let value = tree.get(which).get("value").and_then(|value| value.trim().parse::<f32>().ok());
                    value.is_some_and(|value| value >= 5.0)
                };
                input(tree, id, "which").filter(is_past).into_iter().for_each(|which| tree.set(which, "value", "0"));
            }
            "normalmap" if version < 39 => normal_map(tree, id),
            "geompropvalue" if matches!(tree.get(id).get("type"), Some("string" | "filename")) => {
                retag(tree, id, "geompropvalueuniform");
            }
            _ => {}
        }
    }
}

fn input(tree: &Tree, node: Id, name: &str) -> Option<Id> {
    tree.get(node).input(name).map(|input| input.id)
}

fn retag(tree: &mut Tree, id: Id, tag: &str) {
    tree.data(id).tag = tag.to_owned();
    tree.remove(id, "nodedef");
}

fn rename(tree: &mut Tree, id: Id) {
    match tree.get(id).tag() {
        "parameter" | "bindinput" | "bindparam" => tree.data(id).tag = "input".into(),
        "bindtoken" => tree.data(id).tag = "token".into(),
        _ => {}
    }
    if tree.get(id).get("type") == Some("color2") {
        tree.set(id, "type", "vector2");
    }
}

/// Each `shaderref` moves to the root as a shader, and its `material` links it.
fn materials(tree: &mut Tree, root: Id) {
    // How often each name of the root has been wanted.
    let mut taken: HashMap<String, usize> = tree.get(root).children().map(|child| (child.name().into(), 1)).collect();
    // By the material's name and the shader's kind.
    let mut shaders: HashMap<(String, String), String> = HashMap::new();
    let mut heirs = Vec::new();
    for material in Vec::from_iter(tree.get(root).all("material").map(|material| material.id)) {
        let references = Vec::from_iter(tree.get(material).all("shaderref").map(|shader| shader.id));
        tree.data(material).children.retain(|child| references.binary_search(child).is_err());
        retag(tree, material, "surfacematerial");
        tree.set(material, "type", "material");
        for shader in references {
            let (element, owner) = (tree.get(shader), tree.get(material));
            let (kind, mut name) = (element.get("node").unwrap_or("shaderref").to_owned(), element.name().to_owned());
            let marks = [element.get("node"), element.get("nodedef"), element.get("type"), element.get("context")];
            let displaces = marks.iter().flatten().any(|mark| mark.contains("displacement"));
            let ty = if displaces { "displacementshader" } else { "surfaceshader" };
            while let Some(count) = taken.get_mut(&name) {
                *count += 1;
                name = format!("{name}{count}");
            }
            taken.insert(name.clone(), 1);
            shaders.insert((owner.name().into(), kind.clone()), name.clone());
            heirs.extend(owner.get("inherit").map(|base| (shader, (base.to_owned(), kind.clone()))));
            for attribute in ["colorspace", "fileprefix"] {
                let value = tree.get(shader).inherited(attribute).map(str::to_owned);
                value.into_iter().for_each(|value| tree.set(shader, attribute, &value));
            }
            tree.set(shader, "name", &name);
            tree.set(shader, "type", ty);
            (tree.data(shader).tag, tree.data(shader).parent) = (kind, Some(root));
            tree.data(root).children.push(shader);
            tree.add(material, shader, "input", &[("name", ty), ("type", ty), ("nodename", &name)]);
        }
    }
    for (shader, base) in heirs {
        shaders.get(&base).into_iter().for_each(|base| tree.set(shader, "inherit", base));
    }
}

fn swizzle(tree: &mut Tree, node: Id) {
    let text = |id: Option<Id>, name| id.and_then(|id| tree.get(id).get(name)).map(str::to_owned);
    let (channels, ty) = (text(input(tree, node, "channels"), "value"), text(Some(node), "type").unwrap_or_default());
    let source = input(tree, node, "in");
    let source_type = text(source, "type").unwrap_or_else(|| "float".into());
    let source = source.unwrap_or_else(|| tree.add(node, node, "input", &[("name", "in"), ("value", "0")]));
    retag(tree, node, "dot");
    tree.data(node).children = vec![source];
    tree.set(source, "type", &ty);
    tree.set(source, "sourcetype", &source_type);
    tree.set(source, "channels", channels.as_deref().unwrap_or("x"));
}

/// A `color2` is a grey and an alpha, so a node of them is computed for a `color4`, whose lanes are then picked.
fn of_color2(tree: &mut Tree, node: Id) {
    let (element, is_pair) = (tree.get(node), |port: Element<'_>| port.get("type") == Some("vector2"));
    let (kind, pairs) = (
        element.tag().to_owned(),
        Vec::from_iter(element.all("input").filter(|&port| is_pair(port)).map(|port| port.id)),
    );
    let (ty, channels) = match (&*kind, element.get("type")) {
        ("convert", Some("vector2")) if !pairs.is_empty() => return retag(tree, node, "dot"),
        ("combine2", Some("color4")) if !pairs.is_empty() => ("vector4", "xyzw"),
        ("convert" | "combine2", _) => return,
        (_, Some("vector2")) => ("color4", "ra"),
        _ => return,
    };
    for pair in pairs.into_iter().filter(|_| ty == "color4") {
        let mut letters = tree.get(pair).get("channels").unwrap_or("xy").chars();
        let [grey, alpha] = [letters.next(), letters.next()].map(|letter| letter.unwrap_or('x'));
        tree.set(pair, "channels", &String::from_iter([grey, grey, grey, alpha]));
        tree.set(pair, "sourcetype", "vector2");
        tree.set(pair, "type", ty);
    }
    let (wide, inputs) = (helper(tree, node, &kind), std::mem::take(&mut tree.data(node).children));
    tree.set(wide, "type", ty);
    tree.data(wide).children = inputs;
    retag(tree, node, "dot");
    let name = tree.get(wide).name().to_owned();
    tree.add(node, node, "input", &[("name", "in"), ("nodename", &name), ("channels", channels)]);
}

fn normal_map(tree: &mut Tree, node: Id) {
    let space = input(tree, node, "space");
    let is_in_object_space = space.is_some_and(|space| tree.get(space).get("value") == Some("object"));
    tree.data(node).children.retain(|&child| Some(child) != space);
    tree.remove(node, "nodedef");
    if is_in_object_space {
        let doubled = helper(tree, node, "multiply");
        if !copy_input(tree, node, "in", doubled, "in1") {
            tree.add(doubled, node, "input", &[("name", "in1"), ("type", "vector3"), ("value", "0.5, 0.5, 1")]);
        }
        tree.add(doubled, node, "input", &[("name", "in2"), ("type", "float"), ("value", "2")]);
        let centred = helper(tree, node, "subtract");
        link(tree, centred, "in1", doubled);
        tree.add(centred, node, "input", &[("name", "in2"), ("type", "float"), ("value", "1")]);
        retag(tree, node, "normalize");
        tree.data(node).children.clear();
        link(tree, node, "in", centred);
    } else if ["normal", "tangent"].iter().any(|name| input(tree, node, name).is_some()) {
        let crossed = helper(tree, node, "crossproduct");
        for (name, operand) in [("normal", "in1"), ("tangent", "in2")] {
            if !copy_input(tree, node, name, crossed, operand) {
                let default = helper(tree, node, name);
                link(tree, crossed, operand, default);
            }
        }
        let bitangent = helper(tree, node, "normalize");
        link(tree, bitangent, "in", crossed);
        link(tree, node, "bitangent", bitangent);
    }
}

/// A new node beside `node`. No valid name has a space, so its name is free.
fn helper(tree: &mut Tree, node: Id, kind: &str) -> Id {
    let (parent, name) = (tree.data(node).parent.unwrap_or(node), format!("{} {kind}", tree.get(node).name()));
    tree.add(parent, node, kind, &[("name", &name), ("type", "vector3")])
}

fn link(tree: &mut Tree, node: Id, name: &str, source: Id) {
    let source = tree.get(source).name().to_owned();
    tree.add(node, node, "input", &[("name", name), ("type", "vector3"), ("nodename", &source)]);
}

/// Gives `to` an input like one of `from`, and tells whether there is one.
fn copy_input(tree: &mut Tree, from: Id, name: &str, to: Id, new_name: &str) -> bool {
    let Some(original) = input(tree, from, name) else { return false };
    let copy = tree.add(to, original, "input", &[]);
    tree.data(copy).attributes = tree.data(original).attributes.clone();
    tree.set(copy, "name", new_name);
    true
}
