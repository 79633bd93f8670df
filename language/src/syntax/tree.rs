//! Statements and expressions. A name or a literal is the [`Span`] of its token.

use super::{Span, TokenKind};

/// A statement of a file or of a block.
#[derive(Clone, Debug)]
pub struct Statement {
    /// All of it, without a `;` after it.
    pub span: Span,
    /// What it says.
    pub kind: StatementKind,
}

impl Statement {
    /// Whether it is an `out` or an `extra`, or an `if` that has one.
    pub fn has_output(&self) -> bool {
        match &self.kind {
            StatementKind::Out { .. } | StatementKind::Extra { .. } => true,
            StatementKind::Expr(Expr { kind: ExprKind::If { branches, otherwise }, .. }) => {
                let mut blocks = branches.iter().map(|branch| &branch.body).chain(otherwise.as_deref());
                blocks.any(|block| block.statements.iter().any(Self::has_output))
            }
            _ => false,
        }
    }
}

/// What a [`Statement`] says.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant shows its parts")]
pub enum StatementKind {
    /// `material "key"`.
    Material { key: Span },
    /// `size 2, 1` or `alpha mask 0.5`, where `mask` is the word. Only `alpha` has one.
    Setting { setting: Setting, word: Option<Span>, values: Vec<Expr> },
    /// `use "path" as alias`.
    Use { path: Span, alias: Option<Span> },
    /// `param live name: type = value in domain`.
    Param(Box<Param>),
    /// `input name: type = value`.
    Input { name: Span, type_name: Option<Span>, value: Expr },
    /// `let pattern = value`, or with `var`.
    Let { is_var: bool, pattern: Pattern, value: Expr },
    /// `name = value`, or `name += value` with an operator.
    Assign { name: Span, operator: Option<Operator>, value: Expr },
    /// `for pattern in domain { body }`.
    For { pattern: Pattern, domain: Box<Domain>, body: Block },
    /// `fn name(parameters) { body }` or `fn name(parameters) = body`.
    Function(Box<Function>),
    /// `strands name(arguments)`.
    Strands { name: Span, arguments: Arguments },
    /// `out name(options) = value`. If that ends before the `=`, the value is the name itself.
    Out { name: Span, options: Option<Arguments>, value: Expr },
    /// `extra name = value`.
    Extra { name: Span, value: Expr },
    /// An `if`, or the value that a block ends in.
    Expr(Expr),
    /// Text that has been reported as a mistake.
    Error,
}

/// What a [`StatementKind::Setting`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The size of one repeat, in metres.
    Size,
    /// What the opacity means.
    Alpha,
    /// Whether both faces are drawn.
    DoubleSided,
    /// The factor on the emissive map.
    EmissiveStrength,
    /// The axes on which it tiles.
    Tiling,
}

impl Setting {
    /// Every setting.
    pub const ALL: [Self; 5] = [Self::Size, Self::Alpha, Self::DoubleSided, Self::EmissiveStrength, Self::Tiling];

    /// The word that starts its statement.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Alpha => "alpha",
            Self::DoubleSided => "double_sided",
            Self::EmissiveStrength => "emissive_strength",
            Self::Tiling => "tiling",
        }
    }
}

/// The declaration of a material's parameter.
#[derive(Clone, Debug)]
pub struct Param {
    /// Whether it says `live`.
    pub is_live: bool,
    /// Its name.
    pub name: Span,
    /// The word after the `:`.
    pub type_name: Option<Span>,
    /// Its default.
    pub value: Expr,
    /// What follows `in`.
    pub domain: Option<Domain>,
}

/// What follows `in`, in a `for` or a `param`.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant shows its parts")]
pub enum Domain {
    /// `start..end`, or `start..=end`.
    Range { start: Expr, end: Expr, is_inclusive: bool },
    /// An expression that gives a list.
    List(Expr),
}

impl Domain {
    /// All of it.
    pub fn span(&self) -> Span {
        match self {
            Self::Range { start, end, .. } => start.span.to(end.span),
            Self::List(list) => list.span,
        }
    }
}

/// What a `let`, a `var` or a `for` names.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// `name`.
    Name(Span),
    /// `(x, y)`.
    Tuple {
        /// All of it, with the parentheses.
        span: Span,
        /// The names.
        names: Vec<Span>,
    },
}

impl Pattern {
    /// The names in it.
    pub fn names(&self) -> &[Span] {
        match self {
            Self::Name(name) => std::slice::from_ref(name),
            Self::Tuple { names, .. } => names,
        }
    }
}

/// The definition of a function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: Span,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The parentheses round them, and all between.
    pub parameters_span: Span,
    /// Whether the body follows a `=`. If not, it is an [`ExprKind::Block`].
    pub has_equals: bool,
    /// What it gives.
    pub body: Expr,
}

/// A parameter of a function: `name`, or `name = default`.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: Span,
    /// Its value where a call leaves it out.
    pub default: Option<Expr>,
}

/// Statements in braces. If the last is an expression, that is its value.
#[derive(Clone, Debug)]
pub struct Block {
    /// All of it, with the braces.
    pub span: Span,
    /// Its statements.
    pub statements: Vec<Statement>,
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// All of it.
    pub span: Span,
    /// What it is.
    pub kind: ExprKind,
}

/// What an [`Expr`] is. The text of a literal or a name is that of the expression's span.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant shows its parts")]
pub enum ExprKind {
    /// `0.5`.
    Number,
    /// `#ff8800`.
    Color,
    /// `"text"`, which [`string_value`](super::string_value) reads.
    String,
    /// `true` or `false`.
    Bool(bool),
    /// `name`.
    Name,
    /// `(inner)`.
    Paren(Box<Expr>),
    /// `(a, b)`, with at least two items.
    Tuple(Vec<Expr>),
    /// `[a, b]`.
    List(Vec<Expr>),
    /// `{ name: value, name }`.
    Record(Vec<RecordField>),
    /// `{ let a = 1; a * 2 }`.
    Block(Block),
    /// `-operand`.
    Negate(Box<Expr>),
    /// `!operand`.
    Not(Box<Expr>),
    /// `first + a - b`: operators of one precedence, which apply from the left.
    Binary { first: Box<Expr>, rest: Vec<Operation> },
    /// `name(arguments)`.
    Call { name: Span, arguments: Arguments },
    /// `glsl(name: value, name) { code }`. [`code_value`](super::code_value) reads the code.
    Glsl { arguments: Option<Arguments>, code: Span },
    /// `base.member[0].call()`.
    Postfix { base: Box<Expr>, suffixes: Vec<Suffix> },
    /// `if a { } else if b { } else { }`.
    If { branches: Vec<Branch>, otherwise: Option<Box<Block>> },
    /// `condition ? then : otherwise`.
    Conditional { condition: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
    /// Text that has been reported as a mistake.
    Error,
}

/// A condition of an `if`, and its block.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The condition.
    pub condition: Expr,
    /// The block.
    pub body: Block,
}

/// `name: value` in a record, or `name` for `name: name`.
#[derive(Clone, Debug)]
pub struct RecordField {
    /// Its name.
    pub name: Span,
    /// What follows the `:`.
    pub value: Option<Expr>,
}

/// An operator and its right operand.
#[derive(Clone, Debug)]
pub struct Operation {
    /// The operator.
    pub operator: Operator,
    /// Where the operator is.
    pub span: Span,
    /// The operand.
    pub operand: Expr,
}

/// What follows a value.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant shows its parts")]
pub enum Suffix {
    /// `.name`.
    Member { name: Span },
    /// `.name(arguments)`.
    Call { name: Span, arguments: Arguments },
    /// `[index]`. The span has the brackets.
    Index { span: Span, index: Expr },
}

impl Suffix {
    /// All of it but a dot.
    pub fn span(&self) -> Span {
        match self {
            Self::Member { name: span } | Self::Index { span, .. } => *span,
            Self::Call { name, arguments } => name.to(arguments.span),
        }
    }
}

/// The arguments of a call.
#[derive(Clone, Debug)]
pub struct Arguments {
    /// All of them, with the parentheses.
    pub span: Span,
    /// Each.
    pub items: Vec<Argument>,
}

/// `value`, or `name: value`.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The name before the `:`.
    pub name: Option<Span>,
    /// The value.
    pub value: Expr,
}

macro_rules! operators {
    ($($operator:ident $token:ident $precedence:literal $spelling:literal,)+) => {
        /// An operator between two operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator {
            $(#[doc = concat!("`", $spelling, "`.")] $operator,)+
        }

        impl Operator {
            /// How it is written.
            pub fn spelling(self) -> &'static str {
                match self { $(Self::$operator => $spelling,)+ }
            }

            /// How tightly it binds, from 1 for `||` to 5 for `*`.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$operator => $precedence,)+ }
            }

            pub(super) fn of(token: TokenKind) -> Option<Self> {
                match token {
                    $(TokenKind::$token => Some(Self::$operator),)+
                    _ => None,
                }
            }
        }
    };
}

operators! {
    Or OrOr 1 "||",
    And AndAnd 2 "&&",
    Equal EqualEqual 3 "==",
    NotEqual BangEqual 3 "!=",
    Less Less 3 "<",
    LessEqual LessEqual 3 "<=",
    Greater Greater 3 ">",
    GreaterEqual GreaterEqual 3 ">=",
    Add Plus 4 "+",
    Subtract Minus 4 "-",
    Multiply Star 5 "*",
    Divide Slash 5 "/",
    Remainder Percent 5 "%",
}
