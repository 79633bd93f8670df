//! The tree that the compiler runs. Its local variables are numbered, and its nodes lie in lists, so dropping it takes no recursion.

use std::ops::Range;

pub(crate) use lang_util::SmolStr as Name;

/// A line and a column, each from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ExprId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StatementId(pub usize);

/// The number of a local variable. A function's result is the first and its parameters follow. Scopes that have ended give theirs back.
pub(crate) type Slot = usize;

pub(crate) const RESULT: Slot = 0;

/// One piece of source.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub exprs: Vec<(Expr, Position)>,
    pub statements: Vec<(Statement, Position)>,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub structs: Vec<Struct>,
    /// Every write to a local variable, in the order of the text.
    pub writes: Vec<Write>,
}

/// The type of a component. Each converts implicitly to those after it, except `Bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Base {
    Bool,
    Int,
    Uint,
    Float,
}

/// A type that is built in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Basic {
    Void,
    Sampler,
    /// A scalar is a vector of one.
    Vector(Base, u8),
    /// Columns, and rows.
    Matrix(u8, u8),
}

impl Basic {
    /// The types of doubles are those of floats.
    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
        Some(match *name.as_bytes() {
            [b'v', b'e', b'c', n] | [b'd', b'v', b'e', b'c', n] => Self::Vector(Base::Float, size(n)?),
            [b'i', b'v', b'e', b'c', n] => Self::Vector(Base::Int, size(n)?),
            [b'u', b'v', b'e', b'c', n] => Self::Vector(Base::Uint, size(n)?),
            [b'b', b'v', b'e', b'c', n] => Self::Vector(Base::Bool, size(n)?),
            [b'm', b'a', b't', n] | [b'd', b'm', b'a', b't', n] => Self::Matrix(size(n)?, size(n)?),
            [b'm', b'a', b't', c, b'x', r] | [b'd', b'm', b'a', b't', c, b'x', r] => Self::Matrix(size(c)?, size(r)?),
            _ => match name {
                "float" | "double" => Self::Vector(Base::Float, 1),
                "int" => Self::Vector(Base::Int, 1),
                "uint" => Self::Vector(Base::Uint, 1),
                "bool" => Self::Vector(Base::Bool, 1),
                "sampler2D" => Self::Sampler,
                _ => return None,
            },
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Element {
    Basic(Basic),
    /// A struct of this piece, by its number.
    Struct(usize),
    /// A struct of any piece.
    Named(Name),
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub(crate) struct TypeName {
    pub element: Element,
    /// The lengths of arrays of it, the outermost first. One that is left out comes from the initialiser.
    pub lengths: Vec<Option<ExprId>>,
}

#[derive(Debug)]
pub(crate) struct Struct {
    pub name: Name,
    pub fields: Vec<(Name, TypeName)>,
    pub is_global: bool,
    pub origin: Origin,
}

/// Where a definition is, and a hash of its tokens, by which a second copy of it is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub at: Position,
    pub fingerprint: u64,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Name,
    pub ty: TypeName,
    pub initialiser: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Plain,
    Const,
    /// A `uniform` or an `in`, whose value the host gives.
    External,
}

#[derive(Debug)]
pub(crate) struct Global {
    pub variable: Variable,
    pub storage: Storage,
    pub origin: Origin,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub ty: TypeName,
    pub is_in: bool,
    pub is_out: bool,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub result: TypeName,
    pub parameters: Vec<Parameter>,
    pub body: StatementId,
    pub origin: Origin,
}

#[derive(Debug)]
pub(crate) struct Write {
    pub slot: Slot,
    /// The function and the position, if the variable is only an argument. Then it is written if that parameter is an `out`.
    pub argument_of: Option<(Name, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    And,
    Or,
    Xor,
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 19] =
            ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "^^"];
        SYMBOLS[self as usize]
    }
}

#[derive(Debug)]
pub(crate) enum Expr {
    /// A scalar, by its bits.
    Literal(Base, u32),
    Local {
        slot: Slot,
        is_const: bool,
    },
    Global(Name),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    Ternary(ExprId, ExprId, ExprId),
    /// The target, the operator of a compound assignment, and the value.
    Assign(ExprId, Option<Binary>, ExprId),
    /// `++` or `--`.
    Step {
        target: ExprId,
        by: Binary,
        gives_old: bool,
    },
    Index(ExprId, ExprId),
    /// A field, or a swizzle.
    Member(ExprId, Name),
    Length(ExprId),
    Call(Name, Vec<ExprId>),
    Construct(TypeName, Vec<ExprId>),
    /// An initialiser in braces.
    List(Vec<ExprId>),
    Comma(ExprId, ExprId),
}

#[derive(Debug)]
pub(crate) enum Statement {
    Expr(ExprId),
    Declare(Slot, Variable),
    /// Statements, and the first slot that ends with them, if they are a scope.
    Block(Vec<StatementId>, Option<Slot>),
    If(ExprId, StatementId, Option<StatementId>),
    Switch(ExprId, Vec<StatementId>),
    /// A label directly within a `switch`. With no value it is `default`.
    Case(Option<ExprId>),
    Loop(Loop),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
}

#[derive(Debug)]
pub(crate) struct Loop {
    /// The declaration that the condition makes, if it makes one.
    pub declaration: Option<StatementId>,
    pub condition: Option<ExprId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: StatementId,
    pub step: Option<ExprId>,
    /// Its part of [`Tree::writes`].
    pub writes: Range<usize>,
}
