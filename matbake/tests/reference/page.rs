//! The text of the node reference.

use matbake_graph::describe::{FAMILIES, NodeInfo, STRAND_LAYER};
use matbake_language::reference::{Argument, Callable};
use matbake_language::snake_case;

use crate::examples::{self, Example};
use crate::{REGENERATE, picture};

pub fn page() -> String {
    let examples = examples::all();
    let mut page = include_str!("preface.md")
        .replace("{regenerate}", REGENERATE)
        .replace("{index}", &index())
        .replace("{side}", &picture::SIDE.to_string())
        .replace("{stage}", examples::STAGE)
        .replace("{rust}", examples::RUST)
        .replace("{sources}", &sources());
    for (family, kinds) in FAMILIES {
        page += &format!("## {family}\n\n");
        for kind in *kinds {
            page += &section(kind, &examples);
        }
    }
    let layer = Callable::of_node(&STRAND_LAYER);
    page += &format!("## Strand layers\n\n{} It is written `strands name(…)`.\n\n{}", layer.doc, tables(&layer));
    format!("{}\n", page.trim_end())
}

fn index() -> String {
    let link = |kind: &NodeInfo| format!("[{0}](#{0})", snake_case(kind.name));
    let links = |kinds: &[NodeInfo]| kinds.iter().map(link).collect::<Vec<_>>().join(", ");
    let families = FAMILIES.iter().map(|(family, kinds)| vec![(*family).to_owned(), links(kinds)]);
    let strands = vec!["Not a node".to_owned(), "[Strand layers](#strand-layers)".to_owned()];
    format!("{}\n", table(&["family", "nodes"], families.chain([strands])).trim_end())
}

fn sources() -> String {
    let sources = examples::sources();
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    format!("{}\n", table(&names, [sources.iter().map(image).collect()]).trim_end())
}

fn image(example: &Example) -> String {
    format!("![{}]({})", example.name, example.file())
}

fn section(kind: &NodeInfo, examples: &[Example]) -> String {
    let (above, text) = match examples::unpictured(kind.name) {
        Some((text, reason)) => (reason.to_owned(), text.to_owned()),
        None => {
            let own = || examples.iter().filter(|example| example.node.name() == kind.name);
            let lines: Vec<&str> = own().map(|example| example.text).collect();
            (own().map(image).collect::<Vec<_>>().join("\n"), lines.join("\n"))
        }
    };
    let callable = Callable::of_node(kind);
    let remark = match kind.name {
        "GraphInput" => " The language writes it as an `input` statement, and the fields below are for RON and JSON.",
        "Subgraph" => " The language writes it as a call of a material, and the fields below are for RON and JSON.",
        "Glsl" => " The language writes it as a `glsl` block, and the fields below are for RON and JSON.",
        "Comment" => " Only RON and JSON have it as a node.",
        _ => "",
    };
    format!(
        "### {}\n\n{}{remark}\n\n{above}\n\n```mbk\n{text}\n```\n\n{}{}",
        callable.name,
        callable.doc,
        if remark.is_empty() { order(&callable) } else { String::new() },
        tables(&callable)
    )
}

/// The arguments that need no name.
fn order(callable: &Callable) -> String {
    let unnamed = callable.arguments.iter().filter(|argument| !argument.needs_name);
    let names: Vec<&str> = unnamed.map(|argument| &*argument.name).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("Without names: `{}({})`.\n\n", callable.name, names.join(", "))
    }
}

fn tables(callable: &Callable) -> String {
    let code = |text: &str| format!("`{text}`");
    let rows = |is_constant: bool| {
        let listed = move |argument: &&Argument| argument.is_constant == is_constant && argument.name != "output";
        callable.arguments.iter().filter(listed).map(move |argument| {
            let default = argument.default.as_deref().map_or("none".to_owned(), code);
            vec![code(&argument.name), argument.takes.clone(), default, argument.doc.clone()]
        })
    };
    let mut text = table(&["port", "takes", "default", "meaning"], rows(false));
    text += &table(&["field", "values", "default", "meaning"], rows(true));
    for argument in &callable.arguments {
        let is_output = argument.name == "output";
        let rows = argument.choices.iter().map(|choice| {
            let own = choice.arguments.iter().map(|of| format!(" `{}` ({}): {}", of.name, of.takes, of.doc));
            let is_default = is_output && argument.default.as_ref() == Some(&choice.name);
            let name = code(&format!("{}{}", if is_output { "." } else { "" }, choice.signature()));
            vec![name + if is_default { ", or none" } else { "" }, choice.doc.clone() + &own.collect::<String>()]
        });
        text += &table(&[&if is_output { "member".to_owned() } else { code(&argument.name) }, "meaning"], rows);
    }
    text
}

/// Nothing, if there are no rows.
fn table(heads: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let cell = |text: &String| text.replace('|', "\\|").replace("\n\n", " ");
    let line = |row: Vec<String>| format!("| {} |\n", row.iter().map(cell).collect::<Vec<_>>().join(" | "));
    let body: String = rows.into_iter().map(line).collect();
    if body.is_empty() { body } else { format!("| {} |\n|{}\n{body}\n", heads.join(" | "), "---|".repeat(heads.len())) }
}
