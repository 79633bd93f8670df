//! Lowers the parser's expressions and types.

use glsl_lang::ast;

use super::lower::{Binding, Lowering};
use super::tree::{Base, Basic, Binary, Element, Expr, ExprId, Name, Position, Struct, TypeName, Unary, Write};
use super::{Read, fault};

/// How deep arrays of arrays may be in one type.
const MAX_DIMENSIONS: usize = 16;

impl Lowering<'_> {
    pub fn add_expr(&mut self, expr: Expr, at: Position) -> ExprId {
        self.tree.exprs.push((expr, at));
        ExprId(self.tree.exprs.len() - 1)
    }

    pub fn type_name(&mut self, ty: &ast::TypeSpecifier) -> Read<TypeName> {
        let element = match &ty.ty.content {
            ast::TypeSpecifierNonArrayData::TypeName(name) => match (Basic::named(&name.0), self.binding(&name.0)) {
                (Some(basic), _) => Element::Basic(basic),
                (_, Some(Binding::Struct(number))) => Element::Struct(number),
                _ => Element::Named(name.0.clone()),
            },
            ast::TypeSpecifierNonArrayData::Struct(definition) => {
                Element::Struct(self.descend(self.position(ty.span), |this| this.structure(definition))?)
            }
            // Every other type reaches the parser as a name.
            _ => Element::Basic(Basic::Void),
        };
        self.array_of(TypeName { element, lengths: Vec::new() }, ty.array_specifier.as_ref())
    }

    pub fn array_of(&mut self, mut element: TypeName, lengths: Option<&ast::ArraySpecifier>) -> Read<TypeName> {
        for dimension in lengths.into_iter().flat_map(|lengths| lengths.dimensions.iter().rev()) {
            if element.lengths.len() == MAX_DIMENSIONS {
                return fault(
                    self.position(dimension.span),
                    format!("an array may have at most {MAX_DIMENSIONS} dimensions"),
                );
            }
            let length = match &dimension.content {
                ast::ArraySpecifierDimensionData::ExplicitlySized(length) => Some(self.expr(length)?),
                ast::ArraySpecifierDimensionData::Unsized => None,
            };
            element.lengths.insert(0, length);
        }
        Ok(element)
    }

    fn structure(&mut self, definition: &ast::StructSpecifier) -> Read<usize> {
        let mut fields = Vec::new();
        for group in &definition.fields {
            let element = self.type_name(&group.ty)?;
            for field in &group.identifiers {
                fields.push((field.ident.0.clone(), self.array_of(element.clone(), field.array_spec.as_ref())?));
            }
        }
        let name = definition.name.as_ref().map(|name| name.0.clone());
        let (number, is_global) = (self.tree.structs.len(), self.slots == 0 && name.is_some());
        if let Some(name) = name.as_ref().filter(|_| !is_global) {
            self.bind(name, Binding::Struct(number));
        }
        let origin = self.origin(definition.span);
        self.tree.structs.push(Struct { name: name.unwrap_or_else(|| "struct".into()), fields, is_global, origin });
        Ok(number)
    }

    pub fn initialiser(&mut self, initialiser: &ast::Initializer) -> Read<ExprId> {
        match &initialiser.content {
            ast::InitializerData::Simple(expr) => self.expr(expr),
            ast::InitializerData::List(items) => {
                let at = self.position(initialiser.span);
                let items = self.descend(at, |this| items.iter().map(|item| this.initialiser(item)).collect())?;
                Ok(self.add_expr(Expr::List(items), at))
            }
        }
    }

    pub fn optional_expr(&mut self, expr: Option<&ast::Expr>) -> Read<Option<ExprId>> {
        expr.map(|expr| self.expr(expr)).transpose()
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Read<ExprId> {
        let at = self.position(match &expr.content {
            ast::ExprData::Binary(operator, ..) => operator.span,
            ast::ExprData::Assignment(_, operator, _) => operator.span,
            ast::ExprData::Dot(_, member) => member.span,
            _ => expr.span,
        });
        let lowered = self.descend(at, |this| this.operation(expr, at))?;
        Ok(self.add_expr(lowered, at))
    }

    fn operation(&mut self, expr: &ast::Expr, at: Position) -> Read<Expr> {
        use ast::ExprData as Parsed;
        Ok(match &expr.content {
            Parsed::Variable(name) => match self.binding(&name.0) {
                Some(Binding::Variable { slot, is_const }) => Expr::Local { slot, is_const },
                _ => Expr::Global(name.0.clone()),
            },
            Parsed::IntConst(value) => Expr::Literal(Base::Int, *value as u32),
            Parsed::UIntConst(value) => Expr::Literal(Base::Uint, *value),
            Parsed::BoolConst(value) => Expr::Literal(Base::Bool, u32::from(*value)),
            Parsed::FloatConst(value) => Expr::Literal(Base::Float, value.to_bits()),
            Parsed::DoubleConst(value) => Expr::Literal(Base::Float, (*value as f32).to_bits()),
            Parsed::Unary(operator, operand) => match operator.content {
                ast::UnaryOpData::Inc => {
                    Expr::Step { target: self.target(operand)?, by: Binary::Add, gives_old: false }
                }
                ast::UnaryOpData::Dec => {
                    Expr::Step { target: self.target(operand)?, by: Binary::Sub, gives_old: false }
                }
                ast::UnaryOpData::Add => Expr::Unary(Unary::Plus, self.expr(operand)?),
                ast::UnaryOpData::Minus => Expr::Unary(Unary::Minus, self.expr(operand)?),
                ast::UnaryOpData::Not => Expr::Unary(Unary::Not, self.expr(operand)?),
                ast::UnaryOpData::Complement => Expr::Unary(Unary::Complement, self.expr(operand)?),
            },
            Parsed::PostInc(operand) => Expr::Step { target: self.target(operand)?, by: Binary::Add, gives_old: true },
            Parsed::PostDec(operand) => Expr::Step { target: self.target(operand)?, by: Binary::Sub, gives_old: true },
            Parsed::Binary(operator, left, right) => {
                Expr::Binary(binary(operator), self.expr(left)?, self.expr(right)?)
            }
            Parsed::Ternary(condition, on, off) => {
                Expr::Ternary(self.expr(condition)?, self.expr(on)?, self.expr(off)?)
            }
            Parsed::Assignment(target, operator, value) => {
                Expr::Assign(self.target(target)?, compound(operator), self.expr(value)?)
            }
            Parsed::Bracket(whole, index) => Expr::Index(self.expr(whole)?, self.expr(index)?),
            Parsed::Dot(whole, member) => Expr::Member(self.expr(whole)?, member.0.clone()),
            Parsed::Comma(first, second) => Expr::Comma(self.expr(first)?, self.expr(second)?),
            Parsed::FunCall(callee, arguments) => self.call(callee, arguments, at)?,
        })
    }

    fn call(&mut self, callee: &ast::FunIdentifier, arguments: &[ast::Expr], at: Position) -> Read<Expr> {
        let arguments = arguments.iter().map(|argument| self.expr(argument)).collect::<Read<Vec<_>>>()?;
        let callee = match &callee.content {
            ast::FunIdentifierData::TypeSpecifier(ty) => return Ok(Expr::Construct(self.type_name(ty)?, arguments)),
            ast::FunIdentifierData::Expr(callee) => &callee.content,
        };
        match callee {
            ast::ExprData::Variable(name) => {
                if let Some(Binding::Struct(number)) = self.binding(&name.0) {
                    return Ok(Expr::Construct(
                        TypeName { element: Element::Struct(number), lengths: Vec::new() },
                        arguments,
                    ));
                }
                for (position, &argument) in arguments.iter().enumerate() {
                    self.note_write(argument, Some((name.0.clone(), position)));
                }
                Ok(Expr::Call(name.0.clone(), arguments))
            }
            ast::ExprData::Dot(whole, method) if method.0 == "length" && arguments.is_empty() => {
                Ok(Expr::Length(self.expr(whole)?))
            }
            _ => fault(at, "this is not a function"),
        }
    }

    fn target(&mut self, target: &ast::Expr) -> Read<ExprId> {
        let target = self.expr(target)?;
        self.note_write(target, None);
        Ok(target)
    }

    fn note_write(&mut self, mut target: ExprId, argument_of: Option<(Name, usize)>) {
        while let Expr::Index(whole, _) | Expr::Member(whole, _) = self.tree.exprs[target.0].0 {
            target = whole;
        }
        if let Expr::Local { slot, is_const: false } = self.tree.exprs[target.0].0 {
            self.tree.writes.push(Write { slot, argument_of });
        }
    }
}

fn binary(operator: &ast::BinaryOp) -> Binary {
    use ast::BinaryOpData as Parsed;
    match operator.content {
        Parsed::Or => Binary::Or,
        Parsed::Xor => Binary::Xor,
        Parsed::And => Binary::And,
        Parsed::BitOr => Binary::BitOr,
        Parsed::BitXor => Binary::BitXor,
        Parsed::BitAnd => Binary::BitAnd,
        Parsed::Equal => Binary::Eq,
        Parsed::NonEqual => Binary::Ne,
        Parsed::Lt => Binary::Lt,
        Parsed::Gt => Binary::Gt,
        Parsed::Lte => Binary::Le,
        Parsed::Gte => Binary::Ge,
        Parsed::LShift => Binary::Shl,
        Parsed::RShift => Binary::Shr,
        Parsed::Add => Binary::Add,
        Parsed::Sub => Binary::Sub,
        Parsed::Mult => Binary::Mul,
        Parsed::Div => Binary::Div,
        Parsed::Mod => Binary::Rem,
    }
}

fn compound(operator: &ast::AssignmentOp) -> Option<Binary> {
    use ast::AssignmentOpData as Parsed;
    Some(match operator.content {
        Parsed::Equal => return None,
        Parsed::Mult => Binary::Mul,
        Parsed::Div => Binary::Div,
        Parsed::Mod => Binary::Rem,
        Parsed::Add => Binary::Add,
        Parsed::Sub => Binary::Sub,
        Parsed::LShift => Binary::Shl,
        Parsed::RShift => Binary::Shr,
        Parsed::And => Binary::BitAnd,
        Parsed::Xor => Binary::BitXor,
        Parsed::Or => Binary::BitOr,
    })
}
