//! Types, and how written ones are resolved.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{Lanes, Val};
use super::{Compiler, Outcome};
use crate::syntax::Item;
use crate::syntax::tree::{Base, Basic, Element, ExprId, Name, TypeName};

/// The most scalars in one value.
const MAX_LANES: usize = 1 << 18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    #[default]
    Void,
    Sampler,
    /// A scalar is a vector of one.
    Vector(Base, u8),
    /// Columns, and rows.
    Matrix(u8, u8),
    /// By its number in [`Types`].
    Array(u32),
    /// Likewise.
    Struct(u32),
}

impl Ty {
    pub const BOOL: Self = Self::Vector(Base::Bool, 1);

    /// Whether it becomes `other` with no constructor.
    pub fn converts_to(self, other: Self) -> bool {
        match (self, other) {
            (Self::Vector(from, size), Self::Vector(to, other_size)) => {
                size == other_size && (from == to || (Base::Bool < from && from < to))
            }
            _ => self == other,
        }
    }

    /// The type of the components of a scalar, a vector or a matrix.
    pub fn base(self) -> Option<Base> {
        match self {
            Self::Vector(base, _) => Some(base),
            Self::Matrix(..) => Some(Base::Float),
            _ => None,
        }
    }
}

pub(super) struct Field {
    pub name: Name,
    pub ty: Ty,
    /// The number of lanes before it.
    pub offset: usize,
}

struct Array {
    element: Ty,
    length: usize,
    zero: Lanes,
}

struct Struct {
    name: Name,
    fields: Rc<[Field]>,
    zero: Lanes,
}

#[derive(Default)]
pub(super) struct Types {
    arrays: Vec<Array>,
    structs: Vec<Struct>,
    array_types: FxHashMap<(Ty, usize), Ty>,
    /// A struct has no type while its fields are resolved.
    struct_types: FxHashMap<Item, Option<Ty>>,
}

impl Types {
    pub fn lanes(&self, ty: Ty) -> usize {
        match ty {
            Ty::Void => 0,
            Ty::Sampler => 1,
            Ty::Vector(_, size) => size.into(),
            Ty::Matrix(columns, rows) => (columns * rows).into(),
            Ty::Array(number) => self.arrays[number as usize].zero.len(),
            Ty::Struct(number) => self.structs[number as usize].zero.len(),
        }
    }

    /// What an index picks from a value of this type, and how many there are.
    pub fn elements(&self, ty: Ty) -> Option<(Ty, usize)> {
        match ty {
            Ty::Vector(base, size @ 2..) => Some((Ty::Vector(base, 1), size.into())),
            Ty::Matrix(columns, rows) => Some((Ty::Vector(Base::Float, rows), columns.into())),
            Ty::Array(number) => self.arrays.get(number as usize).map(|array| (array.element, array.length)),
            _ => None,
        }
    }

    pub fn fields(&self, ty: Ty) -> Option<Rc<[Field]>> {
        if let Ty::Struct(number) = ty { Some(self.structs[number as usize].fields.clone()) } else { None }
    }
}

impl Compiler<'_, '_> {
    pub(super) fn name_of(&self, mut ty: Ty) -> String {
        let mut lengths = String::new();
        loop {
            let element = match ty {
                Ty::Array(number) => {
                    let array = &self.types.arrays[number as usize];
                    lengths += &format!("[{}]", array.length);
                    ty = array.element;
                    continue;
                }
                Ty::Void => "void".to_owned(),
                Ty::Sampler => "sampler2D".to_owned(),
                Ty::Vector(base, 1) => ["bool", "int", "uint", "float"][base as usize].to_owned(),
                Ty::Vector(base, size) => format!("{}vec{size}", ["b", "i", "u", ""][base as usize]),
                Ty::Matrix(columns, rows) if columns == rows => format!("mat{columns}"),
                Ty::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
                Ty::Struct(number) => self.types.structs[number as usize].name.to_string(),
            };
            return element + &lengths;
        }
    }

    /// The value of a variable that was never set.
    pub(super) fn zero(&self, ty: Ty) -> Val {
        let lanes = match ty {
            Ty::Array(number) => self.types.arrays[number as usize].zero.clone(),
            Ty::Struct(number) => self.types.structs[number as usize].zero.clone(),
            // No host has a sampler of this number.
            Ty::Sampler => Lanes::from_iter([self.pass.int(u32::MAX).value()]),
            _ => std::iter::repeat_n(self.literal(ty.base().unwrap_or(Base::Float), 0), self.types.lanes(ty)).collect(),
        };
        Val { ty, lanes }
    }

    fn check_size(&mut self, lanes: usize) -> Outcome<()> {
        if !(1..=MAX_LANES).contains(&lanes) {
            return self.fail(format!("an array or a struct must hold from 1 to {MAX_LANES} numbers"));
        }
        self.spend(lanes)
    }

    pub(super) fn array_type(&mut self, element: Ty, length: usize) -> Outcome<Ty> {
        if let Some(&ty) = self.types.array_types.get(&(element, length)) {
            return Ok(ty);
        }
        let lanes = self.types.lanes(element).saturating_mul(length);
        self.check_size(lanes)?;
        let (ty, zero) = (Ty::Array(self.types.arrays.len() as u32), self.zero(element).lanes);
        self.types.arrays.push(Array { element, length, zero: zero.iter().copied().cycle().take(lanes).collect() });
        self.types.array_types.insert((element, length), ty);
        Ok(ty)
    }

    /// The struct of this name, if any piece defines one.
    pub(super) fn named_struct(&mut self, name: &str) -> Outcome<Option<Ty>> {
        let unit = self.unit;
        let Some(items) = unit.structs.get(name) else { return Ok(None) };
        let item = self.only_definition(name, items, |item| unit.tree(item.piece).structs[item.number].origin)?;
        self.struct_type(item).map(Some)
    }

    fn struct_type(&mut self, item: Item) -> Outcome<Ty> {
        let definition = &self.unit.tree(item.piece).structs[item.number];
        match self.types.struct_types.get(&item) {
            Some(Some(ty)) => return Ok(*ty),
            Some(None) => return self.fail(format!("the struct `{}` holds itself", definition.name)),
            None => self.types.struct_types.insert(item, None),
        };
        self.within(item.piece, definition.origin.at, |this| {
            let (mut fields, mut zero) = (Vec::new(), Vec::new());
            for (name, ty) in &definition.fields {
                let ty = this.resolve(ty)?;
                fields.push(Field { name: name.clone(), ty, offset: zero.len() });
                zero.extend_from_slice(&this.zero(ty).lanes);
                if ty == Ty::Void || zero.len() > MAX_LANES {
                    zero.clear();
                    break;
                }
            }
            this.check_size(zero.len())?;
            let (ty, name) = (Ty::Struct(this.types.structs.len() as u32), definition.name.clone());
            this.types.structs.push(Struct { name, fields: fields.into(), zero: zero.into_iter().collect() });
            this.types.struct_types.insert(item, Some(ty));
            Ok(ty)
        })
    }

    pub(super) fn element_type(&mut self, element: &Element) -> Outcome<Ty> {
        match element {
            Element::Basic(Basic::Void) => Ok(Ty::Void),
            Element::Basic(Basic::Sampler) => Ok(Ty::Sampler),
            Element::Basic(Basic::Vector(base, size)) => Ok(Ty::Vector(*base, *size)),
            Element::Basic(Basic::Matrix(columns, rows)) => Ok(Ty::Matrix(*columns, *rows)),
            Element::Struct(number) => match &self.tree().structs[*number] {
                // A copy of it in another piece is the same type.
                definition if definition.is_global => self.element_type(&Element::Named(definition.name.clone())),
                _ => self.struct_type(Item { piece: self.piece, number: *number }),
            },
            Element::Named(name) => {
                self.named_struct(name)?.map_or_else(|| self.fail(format!("there is no type `{name}`")), Ok)
            }
        }
    }

    /// A type whose lengths are all written.
    pub(super) fn resolve(&mut self, ty: &TypeName) -> Outcome<Ty> {
        let mut resolved = self.element_type(&ty.element)?;
        for length in ty.lengths.iter().rev() {
            let Some(length) = length else { return self.fail("this array needs a length") };
            let length = self.array_length(*length)?;
            resolved = self.array_type(resolved, length)?;
        }
        Ok(resolved)
    }

    pub(super) fn array_length(&mut self, length: ExprId) -> Outcome<usize> {
        Ok(self.constant_integer(length, "an array's length")? as usize)
    }

    pub(super) fn constant_integer(&mut self, expr: ExprId, what: &str) -> Outcome<u32> {
        let value = self.expr(expr)?;
        let bits = if let Ty::Vector(Base::Int | Base::Uint, 1) = value.ty { self.bits(value.lanes[0]) } else { None };
        bits.map_or_else(|| self.fail(format!("{what} must be a constant integer")), Ok)
    }
}
