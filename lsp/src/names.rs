//! What a name means at a place: one that the file declares, one that it uses, or one that every file has.

use std::sync::LazyLock;

use matbake_graph::describe::STRAND_LAYER;
use matbake_language::reference::{self, Argument, Callable};
use matbake_language::syntax::{
    self, Block, Expr, ExprKind, Function, Span, Statement, StatementKind, TokenKind, Tree,
};
use matbake_language::{Loaded, Source};

use crate::caret::Caret;
use crate::files::Files;

pub static FUNCTIONS: LazyLock<Vec<Callable>> = LazyLock::new(reference::functions);

/// A name that a file declares.
#[derive(Clone)]
pub struct Declared {
    pub source: Source,
    /// The name there.
    pub span: Span,
    /// The statement, or the head of a function or a loop.
    pub head: Span,
    /// The comment above it.
    pub doc: String,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub enum Meaning {
    Value,
    /// A function, or a material that is used.
    Callable(Callable),
    /// A module that is used under a name, with what it declares.
    Module(Vec<Declared>),
}

impl Declared {
    pub fn name(&self) -> &str {
        self.span.of(&self.source.text)
    }

    pub fn callable(&self) -> Option<&Callable> {
        if let Meaning::Callable(callable) = &self.meaning { Some(callable) } else { None }
    }
}

/// The declared names that can be seen from a place, innermost last.
pub struct Scope(pub Vec<Declared>);

impl Scope {
    pub fn at(caret: Caret<'_>, files: &Files<'_>) -> Self {
        let document = caret.document;
        let mut walk = Walk { source: &document.source, tree: &document.tree, offset: caret.offset, found: Vec::new() };
        for statement in &document.tree.statements {
            if let StatementKind::Use { path, alias } = statement.kind {
                walk.used(statement.span, files.used(&syntax::string_value(path.of(document.text()))), alias);
            }
        }
        walk.statements(&document.tree.statements);
        Self(walk.found)
    }

    /// What the module declares whose name stands before the caret's dot.
    pub fn module_before(&self, caret: Caret<'_>) -> Option<&[Declared]> {
        let name = caret.receiver()?.text();
        match &self.0.iter().rfind(|declared| declared.name() == name && declared.callable().is_none())?.meaning {
            Meaning::Module(declared) => Some(declared),
            _ => None,
        }
    }

    /// The declaration of the name at the caret. Functions and values have separate names.
    pub fn declaration(&self, caret: Caret<'_>) -> Option<&Declared> {
        let (is_call, module) = (caret.is_before(TokenKind::OpenParen), self.module_before(caret));
        if caret.receiver().is_some() && module.is_none() && !is_call {
            return None;
        }
        let named = || module.unwrap_or(&self.0).iter().rev().filter(|declared| declared.name() == caret.text());
        named().find(|declared| declared.callable().is_some() == is_call).or_else(|| named().find(|_| !is_call))
    }

    /// What the name at the caret calls.
    pub fn callable(&self, name: Caret<'_>) -> Option<Callable> {
        if name.after_first_word() == Some("strands") {
            return Some(Callable { name: name.text().to_owned(), ..Callable::of_node(&STRAND_LAYER) });
        }
        let declared = self.declaration(name).and_then(Declared::callable);
        declared.or_else(|| FUNCTIONS.iter().find(|function| function.name == name.text())).cloned()
    }

    /// What made the value that ends at `last`: the call that ends there, or the call that a name's `let` ends in.
    pub fn maker(&self, last: Caret<'_>) -> Option<Callable> {
        let declared = self.declaration(last).filter(|declared| declared.source == last.document.source);
        let closer = declared.map_or(Some(last), |declared| last.ending_at(declared.head.end))?;
        self.callable(closer.call().filter(|_| closer.token().kind == TokenKind::CloseParen)?.name)
    }
}

/// Collects what is declared before `offset`, in the blocks that hold it.
struct Walk<'w> {
    source: &'w Source,
    tree: &'w Tree,
    offset: u32,
    found: Vec<Declared>,
}

impl Walk<'_> {
    fn holds(&self, span: Span) -> bool {
        (span.start..=span.end).contains(&self.offset)
    }

    /// Whether only space parts a statement from `offset`, on one line: the caret is then where it goes on.
    fn is_unfinished(&self, statement: Span) -> bool {
        let between = self.source.text.get(statement.end as usize..self.offset as usize);
        between.is_some_and(|between| between.trim_start_matches([' ', '\t']).is_empty())
    }

    fn declare(&mut self, span: Span, head: Span, meaning: Meaning) {
        let doc = self.tree.documentation(&self.source.text, head);
        self.found.push(Declared { source: self.source.clone(), span, head, doc, meaning });
    }

    fn used(&mut self, statement: Span, used: Option<Loaded>, alias: Option<Span>) {
        match (used, alias) {
            (Some(Loaded::Graph(graph)), Some(alias)) => {
                let callable = Callable::of_graph(alias.of(&self.source.text), &graph);
                self.declare(alias, statement, Meaning::Callable(callable));
            }
            (Some(Loaded::Source(module)), _) => {
                let tree = syntax::parse(&module.text);
                let mut walk = Walk { source: &module, tree: &tree, offset: u32::MAX, found: Vec::new() };
                walk.statements(&tree.statements);
                match alias {
                    Some(alias) => self.declare(alias, statement, Meaning::Module(walk.found)),
                    None => self.found.append(&mut walk.found),
                }
            }
            _ => {}
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let (span, holds) = (statement.span, self.holds(statement.span));
            let (names, value): (&[Span], Option<&Expr>) = match &statement.kind {
                StatementKind::Function(function) => {
                    self.function(span, function);
                    continue;
                }
                StatementKind::For { pattern, domain, body } if holds => {
                    pattern.names().iter().for_each(|&name| self.declare(name, span.to(domain.span()), Meaning::Value));
                    self.block(body);
                    continue;
                }
                StatementKind::Param(param) => (std::slice::from_ref(&param.name), None),
                StatementKind::Input { name, .. } => (std::slice::from_ref(name), None),
                StatementKind::Let { pattern, value, .. } => (pattern.names(), Some(value)),
                StatementKind::Assign { value, .. }
                | StatementKind::Out { value, .. }
                | StatementKind::Extra { value, .. }
                | StatementKind::Expr(value) => (&[], Some(value)),
                _ => continue,
            };
            for &name in names {
                if (span.end < self.offset && !self.is_unfinished(span)) || self.holds(name) {
                    self.declare(name, span, Meaning::Value);
                }
            }
            value.into_iter().for_each(|value| self.expression(value));
        }
    }

    /// A function can be called from anywhere in its block.
    fn function(&mut self, statement: Span, function: &Function) {
        let (text, head) = (&self.source.text, statement.to(function.parameters_span));
        let argument = |parameter: &syntax::Parameter| Argument {
            name: parameter.name.of(text).to_owned(),
            default: parameter.default.as_ref().map(|default| default.span.of(text).to_owned()),
            ..Argument::default()
        };
        let callable = Callable {
            name: function.name.of(text).to_owned(),
            doc: self.tree.documentation(text, head),
            arguments: function.parameters.iter().map(argument).collect(),
            ..Callable::default()
        };
        self.declare(function.name, head, Meaning::Callable(callable));
        if self.holds(statement) {
            function
                .parameters
                .iter()
                .for_each(|parameter| self.declare(parameter.name, parameter.name, Meaning::Value));
            self.expression(&function.body);
        }
    }

    fn block(&mut self, block: &Block) {
        if self.holds(block.span) {
            self.statements(&block.statements);
        }
    }

    fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            _ if !self.holds(expr.span) => {}
            ExprKind::Block(block) => self.block(block),
            ExprKind::If { branches, otherwise } => {
                branches.iter().map(|branch| &branch.body).chain(otherwise.as_deref()).for_each(|it| self.block(it));
            }
            ExprKind::Paren(inner) | ExprKind::Negate(inner) | ExprKind::Not(inner) => self.expression(inner),
            ExprKind::Binary { first, rest } => {
                rest.iter().map(|it| &it.operand).chain([&**first]).for_each(|operand| self.expression(operand));
            }
            ExprKind::Call { arguments, .. } | ExprKind::Glsl { arguments: Some(arguments), .. } => {
                arguments.items.iter().for_each(|it| self.expression(&it.value))
            }
            _ => {}
        }
    }
}
