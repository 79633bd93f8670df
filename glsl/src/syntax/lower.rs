//! Lowers the parser's declarations and statements to our [`Tree`], and numbers the local variables.

use std::hash::{DefaultHasher, Hash, Hasher};

use glsl_lang::ast::{self, NodeSpan};
use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::tree::{
    Expr, ExprId, Function, Global, Loop, Name, Origin, Parameter, Position, RESULT, Slot, Statement, StatementId,
    Storage, Tree, TypeName, Variable, Write,
};
use super::{Read, fault};

/// How deep statements and expressions may be nested. Each operator of a long sum is a level.
const MAX_DEPTH: usize = 4096;

/// What a name means within a function.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Variable { slot: Slot, is_const: bool },
    Struct(usize),
}

#[derive(Default)]
pub(super) struct Lowering<'t> {
    pub tree: Tree,
    tokens: &'t [Token],
    /// The meanings of each name, the innermost last.
    bindings: FxHashMap<Name, Vec<Binding>>,
    /// The names in `bindings`, in the order of their declarations.
    declared: Vec<Name>,
    /// How many slots are in use. There are none outside a function.
    pub slots: usize,
    depth: usize,
    can_break: bool,
    can_continue: bool,
}

pub(super) fn unit(unit: &ast::TranslationUnit, tokens: &[Token]) -> Read<Tree> {
    let mut lowering = Lowering { tokens, ..Lowering::default() };
    for declaration in &unit.0 {
        match &declaration.content {
            ast::ExternalDeclarationData::FunctionDefinition(function) => {
                lowering.scope(|this| this.function(function))?
            }
            ast::ExternalDeclarationData::Declaration(declaration) => _ = lowering.declaration(declaration)?,
            ast::ExternalDeclarationData::Preprocessor(_) => {}
        }
    }
    Ok(lowering.tree)
}

fn has_qualifier(qualifier: Option<&ast::TypeQualifier>, wanted: &[ast::StorageQualifierData]) -> bool {
    let mut all = qualifier.into_iter().flat_map(|qualifier| &qualifier.qualifiers);
    all.any(
        |one| matches!(&one.content, ast::TypeQualifierSpecData::Storage(storage) if wanted.contains(&storage.content)),
    )
}

impl Lowering<'_> {
    pub fn position(&self, span: Option<NodeSpan>) -> Position {
        let token = span.and_then(|span| self.tokens.get(usize::from(span.range().start())));
        token.map(|token| token.at).unwrap_or_default()
    }

    pub fn origin(&self, span: Option<NodeSpan>) -> Origin {
        let mut hasher = DefaultHasher::new();
        let tokens = span.and_then(|span| self.tokens.get(std::ops::Range::<usize>::from(span.range())));
        tokens.into_iter().flatten().for_each(|token| token.text.hash(&mut hasher));
        Origin { at: self.position(span), fingerprint: hasher.finish() }
    }

    pub fn descend<T>(&mut self, at: Position, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == MAX_DEPTH {
            return fault(at, format!("the code is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = crate::with_stack(|| work(self));
        self.depth -= 1;
        result
    }

    pub fn binding(&self, name: &str) -> Option<Binding> {
        self.bindings.get(name)?.last().copied()
    }

    pub fn bind(&mut self, name: &Name, binding: Binding) {
        self.bindings.entry(name.clone()).or_default().push(binding);
        self.declared.push(name.clone());
    }

    fn new_slot(&mut self, name: &Name, is_const: bool) -> Slot {
        self.bind(name, Binding::Variable { slot: self.slots, is_const });
        self.slots += 1;
        self.slots - 1
    }

    fn scope<T>(&mut self, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let (declared, slots, can_break, can_continue) =
            (self.declared.len(), self.slots, self.can_break, self.can_continue);
        let result = work(self);
        for name in self.declared.drain(declared..) {
            self.bindings.get_mut(&name).and_then(Vec::pop);
        }
        (self.slots, self.can_break, self.can_continue) = (slots, can_break, can_continue);
        result
    }

    fn add(&mut self, statement: Statement, at: Position) -> StatementId {
        self.tree.statements.push((statement, at));
        StatementId(self.tree.statements.len() - 1)
    }

    fn block(&mut self, at: Position, work: impl FnOnce(&mut Self) -> Read<Vec<StatementId>>) -> Read<StatementId> {
        let statements = self.scope(work)?;
        Ok(self.add(Statement::Block(statements, Some(self.slots)), at))
    }

    fn function(&mut self, function: &ast::FunctionDefinition) -> Read<()> {
        use ast::FunctionParameterDeclarationData::{Named, Unnamed};
        use ast::StorageQualifierData::{Const, InOut, Out};
        let prototype = &function.prototype;
        let (result, mut parameters) = (self.type_name(&prototype.ty.ty)?, Vec::new());
        self.slots = RESULT + 1;
        for parameter in &prototype.parameters {
            let (qualifier, ty, name) = match &parameter.content {
                Unnamed(_, ty) if ty.ty.content == ast::TypeSpecifierNonArrayData::Void => continue,
                Unnamed(qualifier, ty) => (qualifier.as_ref(), self.type_name(ty)?, Name::default()),
                Named(qualifier, named) => {
                    let ty = self.type_name(&named.ty)?;
                    (
                        qualifier.as_ref(),
                        self.array_of(ty, named.ident.array_spec.as_ref())?,
                        named.ident.ident.0.clone(),
                    )
                }
            };
            self.new_slot(&name, has_qualifier(qualifier, &[Const]));
            let (is_in, is_out) = (!has_qualifier(qualifier, &[Out]), has_qualifier(qualifier, &[Out, InOut]));
            let says_in = has_qualifier(qualifier, &[ast::StorageQualifierData::In]);
            parameters.push(Parameter { ty, is_in: is_in || says_in, is_out });
        }
        let origin = self.origin(function.span);
        let body = self.block(origin.at, |this| this.statements(&function.statement.statement_list))?;
        self.tree.functions.push(Function { name: prototype.name.0.clone(), result, parameters, body, origin });
        Ok(())
    }

    /// Records globals, or gives the statements that declare locals.
    fn declaration(&mut self, declaration: &ast::Declaration) -> Read<Vec<StatementId>> {
        use ast::StorageQualifierData::{Const, In, Uniform};
        let list = match &declaration.content {
            ast::DeclarationData::InitDeclaratorList(list) => list,
            ast::DeclarationData::Block(_) => {
                return fault(self.position(declaration.span), "interface blocks are not supported");
            }
            _ => return Ok(Vec::new()),
        };
        let (head, qualifier) = (&list.head, list.head.ty.qualifier.as_ref());
        let storage = match (has_qualifier(qualifier, &[Const]), has_qualifier(qualifier, &[Uniform, In])) {
            (true, _) => Storage::Const,
            (_, true) => Storage::External,
            _ => Storage::Plain,
        };
        let element = self.type_name(&head.ty.ty)?;
        let first = head.name.iter().map(|name| (name, &head.array_specifier, &head.initializer));
        let others = list.tail.iter().map(|other| (&other.ident.ident, &other.ident.array_spec, &other.initializer));
        let fingerprint = if self.slots == 0 { self.origin(declaration.span).fingerprint } else { 0 };
        let mut statements = Vec::new();
        for (name, lengths, initialiser) in first.chain(others) {
            let (at, ty) = (self.position(name.span), self.array_of(element.clone(), lengths.as_ref())?);
            let variable = self.variable(name, ty, initialiser.as_ref())?;
            if self.slots == 0 {
                self.tree.globals.push(Global { variable, storage, origin: Origin { at, fingerprint } });
            } else {
                let slot = self.new_slot(&name.0, storage == Storage::Const);
                statements.push(self.add(Statement::Declare(slot, variable), at));
            }
        }
        Ok(statements)
    }

    fn variable(&mut self, name: &ast::Identifier, ty: TypeName, value: Option<&ast::Initializer>) -> Read<Variable> {
        Ok(Variable { name: name.0.clone(), ty, initialiser: value.map(|value| self.initialiser(value)).transpose()? })
    }

    fn statements(&mut self, statements: &[ast::Statement]) -> Read<Vec<StatementId>> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    /// The body of an `if` or a loop, which is a scope even without braces.
    fn body(&mut self, statement: &ast::Statement) -> Read<StatementId> {
        match statement.content {
            ast::StatementData::Declaration(_) => {
                self.block(self.position(statement.span), |this| Ok(vec![this.statement(statement)?]))
            }
            _ => self.statement(statement),
        }
    }

    fn statement(&mut self, statement: &ast::Statement) -> Read<StatementId> {
        use ast::StatementData as Parsed;
        let at = self.position(statement.span);
        self.descend(at, |this| {
            let lowered = match &statement.content {
                Parsed::Declaration(declaration) => match &this.declaration(declaration)?[..] {
                    [only] => return Ok(*only),
                    several => Statement::Block(several.to_vec(), None),
                },
                Parsed::Expression(statement) => match &statement.0 {
                    Some(expr) => Statement::Expr(this.expr(expr)?),
                    None => Statement::Block(Vec::new(), None),
                },
                Parsed::Selection(selection) => {
                    let condition = this.expr(&selection.cond)?;
                    match &selection.rest.content {
                        ast::SelectionRestStatementData::Statement(on) => {
                            Statement::If(condition, this.body(on)?, None)
                        }
                        ast::SelectionRestStatementData::Else(on, off) => {
                            Statement::If(condition, this.body(on)?, Some(this.body(off)?))
                        }
                    }
                }
                Parsed::Switch(switch) => return this.block(at, |this| Ok(vec![this.switch(switch, at)?])),
                Parsed::CaseLabel(_) => return fault(at, "a label must stand directly within a `switch`"),
                Parsed::Iteration(iteration) => return this.block(at, |this| this.iteration(iteration, at)),
                Parsed::Jump(jump) => this.jump(jump, at)?,
                Parsed::Compound(compound) => return this.block(at, |this| this.statements(&compound.statement_list)),
            };
            Ok(this.add(lowered, at))
        })
    }

    fn jump(&mut self, jump: &ast::JumpStatement, at: Position) -> Read<Statement> {
        Ok(match &jump.content {
            ast::JumpStatementData::Break if self.can_break => Statement::Break,
            ast::JumpStatementData::Break => return fault(at, "this `break` is in no loop and no `switch`"),
            ast::JumpStatementData::Continue if self.can_continue => Statement::Continue,
            ast::JumpStatementData::Continue => return fault(at, "this `continue` is in no loop"),
            ast::JumpStatementData::Discard => Statement::Discard,
            ast::JumpStatementData::Return(value) => {
                self.tree.writes.push(Write { slot: RESULT, argument_of: None });
                Statement::Return(self.optional_expr(value.as_deref())?)
            }
        })
    }

    fn switch(&mut self, switch: &ast::SwitchStatement, at: Position) -> Read<StatementId> {
        let (selector, mut body) = (self.expr(&switch.head)?, Vec::new());
        self.can_break = true;
        for statement in &switch.body {
            let at = self.position(statement.span);
            match &statement.content {
                ast::StatementData::CaseLabel(label) => {
                    let value = if let ast::CaseLabelData::Case(value) = &label.content {
                        Some(self.expr(value)?)
                    } else {
                        None
                    };
                    body.push(self.add(Statement::Case(value), at));
                }
                _ if body.is_empty() => return fault(at, "a `switch` must start with a label"),
                ast::StatementData::Declaration(declaration) => body.append(&mut self.declaration(declaration)?),
                _ => body.push(self.statement(statement)?),
            }
        }
        Ok(self.add(Statement::Switch(selector, body), at))
    }

    /// The statements that start a loop, and then the loop.
    fn iteration(&mut self, iteration: &ast::IterationStatement, at: Position) -> Read<Vec<StatementId>> {
        use ast::IterationStatementData::{DoWhile, For, While};
        let mut statements = Vec::new();
        if let For(start, ..) = &iteration.content {
            match &start.content {
                ast::ForInitStatementData::Declaration(declaration) => statements = self.declaration(declaration)?,
                ast::ForInitStatementData::Expression(expr) => {
                    let expr = self.optional_expr(expr.as_ref())?;
                    statements.extend(expr.map(|expr| self.add(Statement::Expr(expr), at)));
                }
            }
        }
        let first_write = self.tree.writes.len();
        let ((declaration, condition), step, body) = match &iteration.content {
            While(condition, body) => (self.condition(Some(condition))?, None, body),
            DoWhile(body, condition) => ((None, Some(self.expr(condition)?)), None, body),
            For(_, rest, body) => {
                (self.condition(rest.condition.as_ref())?, self.optional_expr(rest.post_expr.as_deref())?, body)
            }
        };
        (self.can_break, self.can_continue) = (true, true);
        let (body, tests_first) = (self.body(body)?, !matches!(iteration.content, DoWhile(..)));
        let writes = first_write..self.tree.writes.len();
        statements
            .push(self.add(Statement::Loop(Loop { declaration, condition, tests_first, body, step, writes }), at));
        Ok(statements)
    }

    fn condition(&mut self, condition: Option<&ast::Condition>) -> Read<(Option<StatementId>, Option<ExprId>)> {
        Ok(match condition.map(|condition| &condition.content) {
            None => (None, None),
            Some(ast::ConditionData::Expr(expr)) => (None, Some(self.expr(expr)?)),
            Some(ast::ConditionData::Assignment(ty, name, value)) => {
                let (at, ty) = (self.position(name.span), self.type_name(&ty.ty)?);
                let variable = self.variable(name, ty, Some(value))?;
                let slot = self.new_slot(&name.0, false);
                self.tree.writes.push(Write { slot, argument_of: None });
                let declaration = self.add(Statement::Declare(slot, variable), at);
                (Some(declaration), Some(self.add_expr(Expr::Local { slot, is_const: false }, at)))
            }
        })
    }
}
