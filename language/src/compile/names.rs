//! Names that are unknown or unused.
//!
//! A run sees only the functions that are called and the branches that are taken. So the names of the whole file are
//! also checked by a walk over its tree, which needs no values.

use matbake_graph::GraphError;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::{CATALOG, snake_case};
use super::declarations::TILINGS;
use super::evaluator::{Evaluator, Failed};
use super::load::{Import, Unit};
use super::outputs::SPACES;
use super::source_map::Site;
use super::wording::nearest;
use super::{builtins, hints};
use crate::diagnostic::Diagnostic;
use crate::syntax::{Arguments, Block, Domain, Expr, ExprKind, Pattern, Span, Statement, StatementKind, Suffix};

/// Whether a bare name may be a choice in this file.
pub(super) fn is_choice(unit: &Unit, name: &str) -> bool {
    let is_declared = unit.choices.contains(name) || unit.layers.contains(name);
    is_declared || CATALOG.choices.contains_key(name) || TILINGS.contains(&name) || SPACES.contains(&name)
}

pub(super) fn is_function(unit: &Unit, name: &str) -> bool {
    let is_choice = CATALOG.choices.get(name).is_some_and(|variant| !variant.fields.is_empty());
    unit.functions.contains_key(name) || builtins::find(name).is_some() || CATALOG.kinds.contains_key(name) || is_choice
}

/// The message and the help for a call of what is no function.
pub(super) fn unknown_function(unit: &Unit, name: &str, is_value: bool) -> (String, Option<String>) {
    let own = unit.functions.keys().chain(CATALOG.kinds.keys()).map(String::as_str);
    let known: Vec<&str> = own.chain(builtins::builtins().map(|builtin| -> &str { builtin.name })).collect();
    let snake = snake_case(name);
    let help = match hints::for_function(&snake) {
        _ if matches!(unit.imports.get(name), Some(Import::Module(_))) => {
            Some(format!("it is a module: call one of its functions, as `{name}.name()`"))
        }
        _ if is_value => Some(format!("`{name}` is a value: to read it elsewhere, write `{name}.at(place)`")),
        _ if known.contains(&&*snake) => Some(format!("functions are in snake case: `{snake}`")),
        Some(hint) => Some(hint.to_owned()),
        None => nearest(name, &known),
    };
    (format!("unknown function `{name}`"), help)
}

/// The help for a name that has no value. `known` are those that have one there.
fn unknown_value<'n>(unit: &'n Unit, name: &str, mut known: Vec<&'n str>, may_be_choice: bool) -> Option<String> {
    let declarations = unit.tree.statements.iter().flat_map(declared_names);
    if !known.contains(&name) && declarations.into_iter().any(|&declared| unit.text(declared) == name) {
        return Some("it is defined further down: a value must be named before it is used".to_owned());
    }
    if unit.tree.statements.iter().any(|statement| put_out(unit, statement) == Some(name)) {
        return Some(format!("it can be read only after `out {name} = …`, or after a `let {name}`"));
    }
    if is_function(unit, name) {
        return Some(format!("`{name}` is a function: call it, as `{name}()`"));
    }
    known.extend(
        unit.imports.keys().map(String::as_str).chain(builtins::constants().map(|constant| -> &str { constant.0 })),
    );
    known.extend(unit.choices.iter().chain(CATALOG.choices.keys()).map(String::as_str).filter(|_| may_be_choice));
    hints::for_value(name).map(str::to_owned).or_else(|| nearest(name, &known))
}

fn declared_names(statement: &Statement) -> &[Span] {
    match &statement.kind {
        StatementKind::Let { pattern, .. } => pattern.names(),
        StatementKind::Param(param) => std::slice::from_ref(&param.name),
        StatementKind::Input { name, .. } => std::slice::from_ref(name),
        _ => &[],
    }
}

/// The name of an `out` or an `extra` that can be read as a value.
fn put_out<'u>(unit: &'u Unit, statement: &Statement) -> Option<&'u str> {
    match statement.kind {
        StatementKind::Out { name, .. } | StatementKind::Extra { name, .. } => {
            Some(unit.text(name)).filter(|&name| name != "surface")
        }
        _ => None,
    }
}

impl Evaluator<'_> {
    #[cold]
    pub fn unknown_name(&mut self, name: &str, site: Site, may_be_choice: bool) -> Failed {
        let unit = self.units[site.file as usize];
        if unit.may_lack(name) {
            return Failed;
        }
        let mut error = self.map.error(site, format!("unknown name `{name}`"));
        if self.would_show(&error) {
            error.help = unknown_value(unit, name, self.scopes.visible(site.file).collect(), may_be_choice);
        }
        self.report(error)
    }
}

/// An error for each unknown name in a file, and a warning for each `let` in a block and each top-level name of a
/// material that nothing reads.
pub(super) fn check(unit: &Unit) -> Vec<Diagnostic> {
    let globals = unit.tree.statements.iter().flat_map(declared_names).map(|&name| (unit.text(name), false)).collect();
    let outputs = unit.tree.statements.iter().filter_map(|statement| put_out(unit, statement)).collect();
    let is_var = |statement: &&Statement| matches!(statement.kind, StatementKind::Let { is_var: true, .. });
    let vars =
        unit.tree.statements.iter().filter(is_var).flat_map(declared_names).map(|&name| unit.text(name)).collect();
    let (locals, innermost, diagnostics, unread) = Default::default();
    let mut walk = Walk { unit, globals, vars, outputs, locals, innermost, diagnostics, unread };
    unit.tree.statements.iter().for_each(|statement| walk.statement(statement, true));
    let declared = unit.tree.statements.iter().filter(|_| !unit.summary.is_module).flat_map(declared_names);
    let unused = declared.filter(|&&name| !(walk.globals[unit.text(name)] || unit.text(name).starts_with('_')));
    let warnings = unused.chain(&walk.unread).take(GraphError::MOST).map(|&name| {
        let warning = Diagnostic::warning(unit.source.at(name), format!("`{}` is never used", unit.text(name)));
        warning.help("if that is meant, begin its name with `_`")
    });
    warnings.collect::<Vec<_>>().into_iter().chain(walk.diagnostics).collect()
}

struct Walk<'u> {
    unit: &'u Unit,
    /// Whether each has been read.
    globals: FxHashMap<&'u str, bool>,
    /// Those that are `var`s.
    vars: FxHashSet<&'u str>,
    outputs: FxHashSet<&'u str>,
    locals: Vec<Local<'u>>,
    /// The position of the innermost local of each name.
    innermost: FxHashMap<&'u str, usize>,
    diagnostics: Vec<Diagnostic>,
    /// The `let`s in blocks that nothing reads.
    unread: Vec<Span>,
}

struct Local<'u> {
    name: &'u str,
    span: Span,
    is_var: bool,
    /// Whether it is a `let` or a `var` that nothing has read yet.
    is_unread: bool,
    /// The position of the local of its name that it hides.
    hidden: Option<usize>,
}

impl<'u> Walk<'u> {
    fn declare(&mut self, names: &[Span]) {
        for &span in names {
            let name = self.unit.text(span);
            let hidden = self.innermost.insert(name, self.locals.len());
            self.locals.push(Local { name, span, is_var: false, is_unread: false, hidden });
        }
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let start = self.locals.len();
        walk(self);
        for Local { name, span, is_unread, hidden, .. } in self.locals.split_off(start).into_iter().rev() {
            match hidden {
                Some(hidden) => self.innermost.insert(name, hidden),
                None => self.innermost.remove(name),
            };
            let hides_var =
                hidden.map_or(self.vars.contains(name), |at| self.locals.get(at).is_some_and(|it| it.is_var));
            if is_unread && hides_var && self.is_reported(name) {
                let message =
                    format!("this makes a new `{name}` that nothing reads, and leaves the outer one as it is");
                let error = Diagnostic::error(self.unit.source.at(span), message);
                self.diagnostics
                    .push(error.help(format!("to change the outer one, write `{name} = …` with no word before it")));
            } else if is_unread && !name.starts_with('_') {
                self.unread.push(span);
            }
        }
    }

    fn block(&mut self, block: &'u Block) {
        self.scoped(|walk| block.statements.iter().for_each(|statement| walk.statement(statement, false)));
    }

    fn statement(&mut self, statement: &'u Statement, is_top_level: bool) {
        match &statement.kind {
            StatementKind::Param(param) if matches!(param.domain, Some(Domain::List(_))) => {}
            StatementKind::Param(param) => {
                self.expr(&param.value);
                param.domain.iter().for_each(|domain| self.domain(domain));
            }
            StatementKind::Let { value, .. }
            | StatementKind::Input { value, .. }
            | StatementKind::Extra { value, .. }
            | StatementKind::Expr(value) => self.expr(value),
            StatementKind::Assign { name, value, .. } => {
                self.expr(value);
                // A run says what is wrong with an assignment to an unknown name.
                if !(self.globals.contains_key(self.unit.text(*name)) || self.is_local(self.unit.text(*name))) {
                    self.declare(&[*name]);
                }
            }
            StatementKind::Setting { values, .. } => values.iter().for_each(|value| self.expr(value)),
            StatementKind::For { pattern, domain, body } => self.scoped(|walk| {
                walk.domain(domain);
                walk.declare(pattern.names());
                walk.block(body);
            }),
            StatementKind::Function(function) => self.scoped(|walk| {
                for parameter in &function.parameters {
                    parameter.default.iter().for_each(|default| walk.expr(default));
                    walk.declare(&[parameter.name]);
                }
                walk.expr(&function.body);
            }),
            StatementKind::Strands { arguments, .. } => self.arguments(arguments),
            StatementKind::Out { options, value, .. } => {
                options.iter().for_each(|options| self.arguments(options));
                self.expr(value);
            }
            StatementKind::Material { .. } | StatementKind::Use { .. } | StatementKind::Error => {}
        }
        if !is_top_level {
            let start = self.locals.len();
            self.declare(declared_names(statement));
            self.outputs.extend(put_out(self.unit, statement));
            // A tuple is taken apart whole, whichever of its parts are wanted.
            if let StatementKind::Let { is_var, pattern, .. } = &statement.kind {
                for local in &mut self.locals[start..] {
                    (local.is_var, local.is_unread) = (*is_var, matches!(pattern, Pattern::Name(_)));
                }
            }
        }
    }

    fn domain(&mut self, domain: &'u Domain) {
        match domain {
            Domain::Range { start, end, .. } => [start, end].into_iter().for_each(|end| self.expr(end)),
            Domain::List(list) => self.expr(list),
        }
    }

    fn arguments(&mut self, arguments: &'u Arguments) {
        arguments.items.iter().for_each(|argument| self.expr(&argument.value));
    }

    fn expr(&mut self, expr: &'u Expr) {
        match &expr.kind {
            ExprKind::Name => self.value(expr.span),
            ExprKind::Paren(inner) | ExprKind::Negate(inner) | ExprKind::Not(inner) => self.expr(inner),
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().for_each(|item| self.expr(item)),
            ExprKind::Record(fields) => fields.iter().for_each(|field| match &field.value {
                Some(value) => self.expr(value),
                None => self.value(field.name),
            }),
            ExprKind::Block(block) => self.block(block),
            ExprKind::Binary { first, rest } => {
                self.expr(first);
                rest.iter().for_each(|operation| self.expr(&operation.operand));
            }
            ExprKind::Call { name, arguments } => {
                self.function(*name);
                self.arguments(arguments);
            }
            ExprKind::Glsl { arguments, .. } => arguments.iter().for_each(|arguments| self.arguments(arguments)),
            ExprKind::Postfix { base, suffixes } => self.postfix(base, suffixes),
            ExprKind::If { branches, otherwise } => {
                for branch in branches {
                    self.expr(&branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|block| self.block(block));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|part| self.expr(part))
            }
            // In a path, `{name}` stands for a parameter.
            ExprKind::String => {
                let parts = self.unit.text(expr.span).split('{').skip(1);
                for (name, _) in parts.filter_map(|part| part.split_once('}')) {
                    self.globals.entry(name).and_modify(|is_read| *is_read = true);
                }
            }
            ExprKind::Number | ExprKind::Color | ExprKind::Bool(_) | ExprKind::Error => {}
        }
    }

    fn postfix(&mut self, base: &'u Expr, suffixes: &'u [Suffix]) {
        self.expr(base);
        let name = self.unit.text(base.span);
        let may_be_module = matches!(base.kind, ExprKind::Name)
            && (matches!(self.unit.imports.get(name), Some(Import::Module(_))) || !self.is_value(name));
        for (position, suffix) in suffixes.iter().enumerate() {
            match suffix {
                Suffix::Member { .. } => {}
                Suffix::Index { index, .. } => self.expr(index),
                Suffix::Call { name, arguments } => {
                    if !(position == 0 && may_be_module) {
                        self.function(*name);
                    }
                    self.arguments(arguments);
                }
            }
        }
    }

    fn is_local(&self, name: &str) -> bool {
        self.innermost.contains_key(name)
    }

    fn is_value(&self, name: &str) -> bool {
        self.is_local(name)
            || self.globals.contains_key(name)
            || self.outputs.contains(name)
            || self.unit.imports.contains_key(name)
            || builtins::constant(name).is_some()
    }

    fn is_reported(&self, name: &str) -> bool {
        !self.unit.may_lack(name) && self.diagnostics.len() <= GraphError::MOST
    }

    fn value(&mut self, span: Span) {
        let name = self.unit.text(span);
        if let Some(&local) = self.innermost.get(name) {
            self.locals[local].is_unread = false;
            return;
        }
        if let Some(is_read) = self.globals.get_mut(name) {
            *is_read = true;
        } else if !(self.is_value(name) || is_choice(self.unit, name)) && self.is_reported(name) {
            let mut error = Diagnostic::error(self.unit.source.at(span), format!("unknown name `{name}`"));
            error.help = unknown_value(
                self.unit,
                name,
                self.globals.keys().chain(self.innermost.keys()).copied().collect(),
                true,
            );
            self.diagnostics.push(error);
        }
    }

    fn function(&mut self, span: Span) {
        let name = self.unit.text(span);
        if !is_function(self.unit, name) && self.is_reported(name) {
            let (message, help) = unknown_function(self.unit, name, self.is_value(name));
            self.diagnostics.push(Diagnostic { help, ..Diagnostic::error(self.unit.source.at(span), message) });
        }
    }
}
