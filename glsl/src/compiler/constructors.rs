//! Constructors and initialisers.

use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::tree::{Base, Expr, ExprId, TypeName, Variable};

impl Compiler<'_, '_> {
    pub(super) fn initial_value(&mut self, variable: &Variable) -> Outcome<Val> {
        let value = match variable.initialiser {
            Some(initialiser) => {
                let (element, lengths) = self.partial_type(&variable.ty)?;
                self.initialise(element, &lengths, initialiser)?
            }
            None => self.resolve(&variable.ty).map(|ty| self.zero(ty))?,
        };
        if value.ty == Ty::Void {
            self.fail(format!("the variable `{}` cannot be `void`", variable.name))
        } else {
            Ok(value)
        }
    }

    /// A type of elements, and those lengths of arrays of it that are written.
    fn partial_type(&mut self, ty: &TypeName) -> Outcome<(Ty, Vec<Option<usize>>)> {
        let lengths = ty.lengths.iter().map(|length| length.map(|length| self.array_length(length)).transpose());
        let lengths = lengths.collect::<Outcome<_>>()?;
        Ok((self.element_type(&ty.element)?, lengths))
    }

    fn initialise(&mut self, element: Ty, lengths: &[Option<usize>], initialiser: ExprId) -> Outcome<Val> {
        let (Expr::List(items), at) = &self.tree().exprs[initialiser.0] else {
            let value = self.expr(initialiser)?;
            return self.fit(value, element, lengths);
        };
        self.descend(*at, |this| {
            if let Some((length, inner)) = lengths.split_first() {
                let items = items.iter().map(|&item| this.initialise(element, inner, item)).collect::<Outcome<_>>()?;
                return this.array(*length, items);
            }
            let types = this.part_types(element, items.len())?;
            let parts = items.iter().zip(types).map(|(&item, ty)| this.initialise(ty, &[], item));
            let parts = parts.collect::<Outcome<Vec<_>>>()?;
            this.joined(element, &parts)
        })
    }

    /// Converts a value to a type whose missing lengths are taken from it.
    fn fit(&mut self, value: Val, element: Ty, lengths: &[Option<usize>]) -> Outcome<Val> {
        let (mut given, mut complete) = (value.ty, Vec::new());
        for length in lengths {
            let (inner, count) = self.types.elements(given).unwrap_or((given, 1));
            complete.push(length.unwrap_or(count));
            given = inner;
        }
        let ty = complete.into_iter().rev().try_fold(element, |element, length| self.array_type(element, length))?;
        self.convert(value, ty)
    }

    /// The types of the fields, elements, columns or components, of which there must be `count`.
    fn part_types(&self, ty: Ty, count: usize) -> Outcome<Vec<Ty>> {
        let types = match (self.types.fields(ty), self.types.elements(ty)) {
            (Some(fields), _) => fields.iter().map(|field| field.ty).collect(),
            (_, Some((element, length))) => vec![element; length],
            _ => return self.fail(format!("`{}` cannot be made from a list", self.name_of(ty))),
        };
        if types.len() != count {
            return self.fail(format!("`{}` takes {} values, but is given {count}", self.name_of(ty), types.len()));
        }
        Ok(types)
    }

    fn joined(&mut self, ty: Ty, parts: &[Val]) -> Outcome<Val> {
        self.spend(self.types.lanes(ty) / 4)?;
        Ok(Val::new(ty, parts.iter().flat_map(|part| part.lanes.iter().copied())))
    }

    fn array(&mut self, length: Option<usize>, items: Vec<Val>) -> Outcome<Val> {
        let ty = self.array_type(items.first().map_or(Ty::Void, |first| first.ty), length.unwrap_or(items.len()))?;
        self.aggregate(ty, items)
    }

    /// A struct from its fields, or an array from its elements.
    pub(super) fn aggregate(&mut self, ty: Ty, parts: Vec<Val>) -> Outcome<Val> {
        let types = self.part_types(ty, parts.len())?;
        let parts =
            parts.into_iter().zip(types).map(|(part, ty)| self.convert(part, ty)).collect::<Outcome<Vec<_>>>()?;
        self.joined(ty, &parts)
    }

    pub(super) fn construct(&mut self, ty: &TypeName, arguments: &[ExprId]) -> Outcome<Val> {
        let ((element, lengths), arguments) = (self.partial_type(ty)?, self.exprs(arguments)?);
        if let Some((length, inner)) = lengths.split_first() {
            let items = arguments.into_iter().map(|item| self.fit(item, element, inner)).collect::<Outcome<_>>()?;
            return self.array(*length, items);
        }
        match (element, element.base()) {
            (Ty::Struct(_), _) => self.aggregate(element, arguments),
            (_, Some(base)) => self.of_components(element, base, &arguments),
            _ => self.fail(format!("`{}` has no constructor", self.name_of(element))),
        }
    }

    /// A scalar, a vector or a matrix.
    fn of_components(&self, ty: Ty, base: Base, arguments: &[Val]) -> Outcome<Val> {
        let (size, mut lanes) = (self.types.lanes(ty), Vec::with_capacity(4));
        for argument in arguments {
            let Some(from) = argument.ty.base() else {
                return self.fail(format!(
                    "`{}` cannot be made from `{}`",
                    self.name_of(ty),
                    self.name_of(argument.ty)
                ));
            };
            if lanes.len() >= size {
                return self.fail(format!("`{}` is given too many values", self.name_of(ty)));
            }
            lanes.extend(argument.lanes.iter().map(|&lane| self.cast(lane, from, base)));
        }
        let number = |value: f32| self.pass.float(value).value();
        let matrix = |rows: u8, entry: &dyn Fn(usize, usize) -> matbake_ir::Value| {
            Val::new(ty, (0..size).map(|lane| entry(lane / usize::from(rows), lane % usize::from(rows))))
        };
        Ok(match (ty, arguments) {
            (Ty::Matrix(_, rows), &[Val { ty: Ty::Matrix(given_columns, given_rows), .. }]) => {
                matrix(rows, &|column, row| {
                    let is_given = column < given_columns.into() && row < given_rows.into();
                    if is_given {
                        lanes[column * usize::from(given_rows) + row]
                    } else {
                        number(f32::from(column == row))
                    }
                })
            }
            (Ty::Matrix(_, rows), _) if lanes.len() == 1 => {
                matrix(rows, &|column, row| if column == row { lanes[0] } else { number(0.0) })
            }
            _ if lanes.len() == 1 => Val::new(ty, std::iter::repeat_n(lanes[0], size)),
            _ if lanes.len() >= size => Val::new(ty, lanes.into_iter().take(size)),
            _ => {
                return self.fail(format!("`{}` takes {size} numbers, but is given {}", self.name_of(ty), lanes.len()));
            }
        })
    }
}
