//! The text of the node reference.

use matbake_graph::describe::{FAMILIES, Form, NodeInfo, STRAND_LAYER};

use crate::examples::{self, Example};
use crate::wording::{plain_ron, prose, ron, signature, takes, values};
use crate::{REGENERATE, picture};

pub fn page() -> String {
    let examples = examples::all();
    let mut page = include_str!("preface.md")
        .replace("{regenerate}", REGENERATE)
        .replace("{index}", &index())
        .replace("{side}", &picture::SIDE.to_string())
        .replace("{stage}", examples::STAGE)
        .replace("{sources}", &sources());
    for (family, kinds) in FAMILIES {
        page += &format!("## {family}\n\n");
        for kind in *kinds {
            page += &format!("### {}\n\n{}\n\n{}{}", kind.name, prose(kind.doc), shown(kind, &examples), tables(kind));
        }
    }
    page += &format!("## Strand layers\n\n{}\n\n{}", prose(STRAND_LAYER.doc), tables(&STRAND_LAYER));
    format!("{}\n", page.trim_end())
}

fn index() -> String {
    let link = |kind: &NodeInfo| format!("[{}](#{})", kind.name, kind.name.to_lowercase());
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

fn shown(kind: &NodeInfo, examples: &[Example]) -> String {
    let (above, ron) = match examples::unpictured(kind.name) {
        Some((ron, reason)) => (reason.to_owned(), ron.to_owned()),
        None => {
            let own = || examples.iter().filter(|example| example.node.name() == kind.name);
            let lines: Vec<&str> = own().map(|example| example.ron).collect();
            (own().map(image).collect::<Vec<_>>().join("\n"), lines.join("\n"))
        }
    };
    format!("{above}\n\n```ron\n{ron}\n```\n\n")
}

fn tables(kind: &NodeInfo) -> String {
    let (defaults, code) = ((kind.defaults)(), |text: &str| format!("`{text}`"));
    let ports = kind.ports.iter().map(|port| {
        vec![code(port.name), takes(port.accepts).to_owned(), code(&plain_ron(&defaults[port.name])), prose(port.doc)]
    });
    let fields = kind.fields.iter().map(|field| {
        vec![code(field.name), values(field), code(&ron(field.form, &defaults[field.name])), prose(field.doc)]
    });
    let mut text = table(&["port", "takes", "default", "meaning"], ports);
    text += &table(&["field", "values", "default", "meaning"], fields);
    for field in kind.fields {
        let Form::Choice(variants) = field.form else { continue };
        let rows = variants.iter().map(|variant| {
            let fields = variant.fields.iter().map(|of| format!(" `{}` ({}): {}", of.name, values(of), prose(of.doc)));
            vec![code(&signature(variant)), prose(variant.doc) + &fields.collect::<String>()]
        });
        text += &table(&[&code(field.name), "meaning"], rows);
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
