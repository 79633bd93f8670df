//! What may be typed at the caret. The editor narrows that to what has been typed so far.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, TextEdit};
use matbake_graph::SurfaceOutput;
use matbake_language::constants;
use matbake_language::syntax::{Setting, Span, TokenKind};

use crate::caret::Caret;
use crate::files::Files;
use crate::hover::{active, argument_text, callable_text, choice_text, declared_text, documentation};
use crate::names::{Declared, FUNCTIONS, Meaning, Scope};

const STATEMENTS: &[&str] =
    &["let", "var", "for", "if", "fn", "use", "param", "input", "out", "extra", "strands", "material"];

/// The likeliest come first.
pub fn complete(caret: Caret<'_>, scope: &Scope, files: &Files<'_>) -> Vec<CompletionItem> {
    let mut items = candidates(caret, scope, files);
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert((item.label.clone(), item.kind == Some(Kind::Function))));
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:05}"));
    }
    items
}

fn candidates(caret: Caret<'_>, scope: &Scope, files: &Files<'_>) -> Vec<CompletionItem> {
    let is_in_string = caret.word().is_some() && caret.token().kind == TokenKind::String;
    let is_new_name = [TokenKind::Let, TokenKind::Var, TokenKind::Fn, TokenKind::For].map(|kind| caret.after(kind));
    match caret.after_first_word() {
        _ if caret.is_in_comment() || caret.is_in_code() || is_new_name.iter().any(Option::is_some) => Vec::new(),
        Some("use") if is_in_string => keys(caret, files),
        _ if is_in_string => Vec::new(),
        Some("param" | "input" | "extra" | "strands" | "use" | "material") => Vec::new(),
        Some("out") => {
            let channels = SurfaceOutput::channels().map(|channel| channel.port().to_owned());
            words(channels.chain(["normal_strength", "ior", "surface"].map(String::from)), Kind::Property)
        }
        Some("tiling") => words(["both", "u", "v", "none"], Kind::EnumMember),
        Some("alpha") => words(["opaque", "mask", "blend"], Kind::EnumMember),
        _ => match (scope.module_before(caret), caret.receiver()) {
            (Some(module), _) => module.iter().map(|declared| declared_item(declared, caret)).collect(),
            (_, Some(last)) => members(last, scope).into_iter().chain(functions(caret, scope)).collect(),
            _ => in_expression(caret, scope),
        },
    }
}

fn in_expression(caret: Caret<'_>, scope: &Scope) -> Vec<CompletionItem> {
    let (mut items, call) = (Vec::new(), caret.call());
    if let Some((call, callable)) = call.as_ref().and_then(|call| Some((call, scope.callable(call.name)?))) {
        let choices = active(call, &callable, scope).into_iter().flat_map(|at| &callable.arguments[at].choices);
        items.extend(choices.map(|choice| item(&choice.name, Kind::EnumMember, choice_text(choice))));
        if caret.after(TokenKind::Comma).or(caret.after(TokenKind::OpenParen)).is_some() && call.argument.is_none() {
            let left = callable.arguments.iter().filter(|argument| !call.named.contains(&argument.name.as_str()));
            items.extend(left.map(|argument| CompletionItem {
                insert_text: Some(format!("{}: ", argument.name)),
                ..item(&format!("{}:", argument.name), Kind::Field, argument_text(argument))
            }));
        }
    }
    if call.is_none() && caret.starts_line() {
        items.extend(words(STATEMENTS.iter().copied().chain(Setting::ALL.map(Setting::spelling)), Kind::Keyword));
    }
    let values = scope.0.iter().rev().filter(|declared| declared.callable().is_none());
    items.extend(values.map(|declared| declared_item(declared, caret)));
    items.extend(constants().map(|(name, doc)| item(name, Kind::Constant, doc.to_owned())));
    items.extend(functions(caret, scope));
    items.extend(words(["glsl"], Kind::Keyword));
    items
}

/// Those of the value that ends at `last`.
fn members(last: Caret<'_>, scope: &Scope) -> Vec<CompletionItem> {
    let documented = scope.maker(last).map(|maker| maker.members).unwrap_or_default();
    let own = scope.declaration(last).filter(|declared| declared.source == last.document.source);
    let known = own.and_then(|declared| last.document.binding(declared.span)).into_iter().flat_map(|it| &it.members);
    let documented = documented.iter().map(|member| item(&member.name, Kind::Field, choice_text(member)));
    documented.chain(words(known.cloned(), Kind::Field)).collect()
}

fn functions(caret: Caret<'_>, scope: &Scope) -> impl Iterator<Item = CompletionItem> {
    let declared = scope.0.iter().rev().filter(|declared| declared.callable().is_some());
    let standard = FUNCTIONS.iter().map(|function| item(&function.name, Kind::Function, callable_text(function)));
    declared.map(move |declared| declared_item(declared, caret)).chain(standard)
}

/// Each replaces all that is between the quotes, since an editor would take a key's `:` to end a word.
fn keys(caret: Caret<'_>, files: &Files<'_>) -> Vec<CompletionItem> {
    let Span { start, end } = caret.token().span;
    let is_closed = caret.text().len() > 1 && caret.text().ends_with('"');
    let range = caret.document.lines.range(Span { start: start + 1, end: end - u32::from(is_closed) });
    let edited = |item: CompletionItem| CompletionItem {
        text_edit: Some(TextEdit { range, new_text: item.label.clone() }.into()),
        ..item
    };
    let is_inside = caret.offset > start && (caret.offset < end || !is_closed);
    words(files.keys(), Kind::Module).into_iter().filter(|_| is_inside).map(edited).collect()
}

fn declared_item(declared: &Declared, caret: Caret<'_>) -> CompletionItem {
    let kind = match declared.meaning {
        Meaning::Value => Kind::Variable,
        Meaning::Callable(_) => Kind::Function,
        Meaning::Module(_) => Kind::Module,
    };
    item(declared.name(), kind, declared_text(declared, caret))
}

fn words(words: impl IntoIterator<Item = impl Into<String>>, kind: Kind) -> Vec<CompletionItem> {
    let word = |label: String| CompletionItem { label, kind: Some(kind), ..CompletionItem::default() };
    words.into_iter().map(Into::into).map(word).collect()
}

fn item(label: &str, kind: Kind, text: String) -> CompletionItem {
    let documentation = Some(documentation(text));
    CompletionItem { label: label.to_owned(), kind: Some(kind), documentation, ..CompletionItem::default() }
}
