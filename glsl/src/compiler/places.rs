//! Parts of values: fields, swizzles and elements, read and written.

use matbake_ir::Value as Lane;
use matbake_ir::build::{Int, Scalar};

use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::tree::{Base, Expr, ExprId, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Local(Slot),
    Global(usize),
}

/// A way from a value to a part of it, and that part's type.
pub(super) struct Step<'b>(Pick<'b>, Ty);

enum Pick<'b> {
    /// The lanes from this one on.
    From(usize),
    Swizzle([usize; 4]),
    /// The element at an index that varies. Any index that is out of range means the last.
    Element(Int<'b>),
}

/// Something that can be assigned to.
pub(super) struct Location<'b> {
    variable: Variable,
    steps: Vec<Step<'b>>,
    pub ty: Ty,
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn local(&self, slot: Slot) -> Outcome<&Val> {
        let value = self.state.locals.get(slot).filter(|value| value.ty != Ty::Void);
        value.map_or_else(|| self.fail("this variable's declaration has been jumped over"), Ok)
    }

    pub(super) fn value_of(&self, variable: Variable) -> Outcome<&Val> {
        match variable {
            Variable::Local(slot) => self.local(slot),
            Variable::Global(number) => Ok(self.global_value(number)),
        }
    }

    /// The variable must have a value.
    pub(super) fn value_mut(&mut self, variable: Variable) -> &mut Val {
        match variable {
            Variable::Local(slot) => &mut self.state.locals[slot],
            Variable::Global(number) => {
                self.state.globals.entry(number).or_insert_with(|| self.globals.initial(number).clone())
            }
        }
    }

    pub(super) fn index_step(&mut self, whole: Ty, index: ExprId) -> Outcome<Step<'b>> {
        let Some((element, length)) = self.types.elements(whole) else {
            return self.fail(format!("`{}` cannot be indexed", self.name_of(whole)));
        };
        let value = self.expr(index)?;
        let Ty::Vector(Base::Int | Base::Uint, 1) = value.ty else {
            return self.fail(format!("an index must be an integer, not `{}`", self.name_of(value.ty)));
        };
        // An index that is computed may be out of range on a path that no texel takes.
        if let (Expr::Literal(_, at), _) = self.tree().exprs[index.0]
            && at as usize >= length
        {
            return self.fail(format!("`{}` has no element {at}", self.name_of(whole)));
        }
        let index = self.int(value.lanes[0]);
        let constant = |at: u32| Pick::From((at as usize).min(length - 1) * self.types.lanes(element));
        Ok(Step(index.constant().map_or(Pick::Element(index), constant), element))
    }

    pub(super) fn member_step(&mut self, whole: Ty, name: &str) -> Outcome<Step<'b>> {
        let step = match (whole, self.types.fields(whole)) {
            (Ty::Vector(base, size), _) => {
                swizzle(name, size.into()).map(|lanes| Step(Pick::Swizzle(lanes), Ty::Vector(base, name.len() as u8)))
            }
            (_, Some(fields)) => {
                self.spend(fields.len() / 8)?;
                fields.iter().find(|field| field.name == name).map(|field| Step(Pick::From(field.offset), field.ty))
            }
            _ => None,
        };
        step.map_or_else(|| self.fail(format!("`{}` has no `.{name}`", self.name_of(whole))), Ok)
    }

    pub(super) fn project(&mut self, whole: &Val, &Step(ref pick, ty): &Step<'b>) -> Outcome<Val> {
        let (size, lanes) = (self.types.lanes(ty), &whole.lanes[..]);
        self.spend(if let Pick::Element(_) = pick { lanes.len() } else { size } / 4)?;
        Ok(match *pick {
            Pick::From(first) => Val::new(ty, lanes[first..first + size].iter().copied()),
            Pick::Swizzle(picked) => Val::new(ty, picked[..size].iter().map(|&lane| lanes[lane])),
            Pick::Element(index) => {
                let column = |lane: usize| Vec::from_iter(lanes[lane..].iter().copied().step_by(size));
                Val::new(ty, (0..size).map(|lane| self.choose(&column(lane), index)))
            }
        })
    }

    /// One of these lanes: from a table if they are constants.
    fn choose(&self, choices: &[Lane], index: Int<'b>) -> Lane {
        if let Some(entries) = choices.iter().map(|&choice| self.bits(choice)).collect::<Option<Vec<u32>>>() {
            return self.look_up(self.pass.scalar(choices[0]), &entries, index);
        }
        let (&last, others) = (&choices[choices.len() - 1], &choices[..choices.len() - 1]);
        others
            .iter()
            .enumerate()
            .rev()
            .fold(last, |rest, (at, &choice)| self.select(index.equals(at as u32), choice, rest))
    }

    /// An entry of a table of the bits of values of the same type as `like`.
    pub(super) fn look_up(&self, like: Scalar<'b>, entries: &[u32], index: Int<'b>) -> Lane {
        match like {
            Scalar::Float(_) => {
                self.pass.lookup(&Vec::from_iter(entries.iter().copied().map(f32::from_bits)), index).value()
            }
            Scalar::Int(_) => self.pass.lookup_int(entries, index).value(),
            Scalar::Mask(_) => (!self.pass.lookup_int(entries, index).equals(0)).value(),
        }
    }

    /// Whether an expression has the form of something that can be assigned to.
    pub(super) fn is_location(&mut self, mut id: ExprId) -> Outcome<bool> {
        loop {
            match &self.tree().exprs[id.0] {
                (Expr::Index(whole, _) | Expr::Member(whole, _), _) => id = *whole,
                (Expr::Local { is_const, .. }, _) => return Ok(!is_const),
                (Expr::Global(name), at) => {
                    return self.descend(*at, |this| this.global(name)).map(|number| self.globals.is_writable(number));
                }
                _ => return Ok(false),
            }
        }
    }

    pub(super) fn locate(&mut self, id: ExprId) -> Outcome<Location<'b>> {
        let (expr, at) = &self.tree().exprs[id.0];
        self.descend(*at, |this| {
            let variable = match *expr {
                Expr::Local { slot, is_const: false } => Variable::Local(slot),
                Expr::Local { .. } => return this.fail("this is a constant, so it cannot be assigned to"),
                Expr::Global(ref name) => match this.global(name)? {
                    number if this.globals.is_writable(number) => Variable::Global(number),
                    _ => return this.fail(format!("`{name}` is a constant, so it cannot be assigned to")),
                },
                Expr::Index(whole, _) | Expr::Member(whole, _) => {
                    let mut location = this.locate(whole)?;
                    let step = match *expr {
                        Expr::Index(_, index) => this.index_step(location.ty, index)?,
                        Expr::Member(_, ref name) => this.member_step(location.ty, name)?,
                        _ => unreachable!("it is one of the two"),
                    };
                    location.ty = step.1;
                    location.steps.push(step);
                    return Ok(location);
                }
                _ => return this.fail("this cannot be assigned to"),
            };
            Ok(Location { variable, steps: Vec::new(), ty: this.value_of(variable)?.ty })
        })
    }

    pub(super) fn read(&mut self, location: &Location<'b>) -> Outcome<Val> {
        let whole = self.value_of(location.variable)?.clone();
        location.steps.iter().try_fold(whole, |whole, step| self.project(&whole, step))
    }

    /// Assigns, and gives the value as it was converted.
    pub(super) fn write(&mut self, location: &Location<'b>, value: Val) -> Outcome<Val> {
        let value = self.convert(value, location.ty)?;
        let mut whole = value.clone();
        if !location.steps.is_empty() {
            whole = std::mem::take(self.value_mut(location.variable));
            self.spend(whole.lanes.len() / 64)?;
            self.inject(&mut whole.lanes, &location.steps, &value.lanes)?;
        }
        *self.value_mut(location.variable) = whole;
        Ok(value)
    }

    fn inject(&mut self, whole: &mut [Lane], steps: &[Step<'b>], part: &[Lane]) -> Outcome<()> {
        let Some((Step(pick, ty), steps)) = steps.split_first() else {
            whole.copy_from_slice(part);
            return Ok(());
        };
        let size = self.types.lanes(*ty);
        self.descend(self.at, |this| match *pick {
            Pick::From(first) => this.inject(&mut whole[first..first + size], steps, part),
            Pick::Swizzle(picked) => {
                if (1..size).any(|at| picked[..at].contains(&picked[at])) {
                    return this.fail("a swizzle that names a component twice cannot be assigned to");
                }
                let mut gathered = picked.map(|lane| whole[lane]);
                this.inject(&mut gathered[..size], steps, part)?;
                picked.into_iter().zip(gathered).take(size).for_each(|(lane, value)| whole[lane] = value);
                Ok(())
            }
            Pick::Element(index) => {
                let index = index.min((whole.len() / size - 1) as u32);
                for (at, element) in whole.chunks_mut(size).enumerate() {
                    let (is_picked, mut written) = (index.equals(at as u32), element.to_vec());
                    this.spend(size)?;
                    this.inject(&mut written, steps, part)?;
                    element.iter_mut().zip(written).for_each(|(old, new)| *old = this.select(is_picked, new, *old));
                }
                Ok(())
            }
        })
    }
}

/// The lanes that a swizzle names in a vector of this size.
fn swizzle(name: &str, size: usize) -> Option<[usize; 4]> {
    [b"xyzw", b"rgba", b"stpq"].iter().find_map(|letters| {
        let mut lanes = [0; 4];
        for (at, letter) in name.bytes().enumerate() {
            *lanes.get_mut(at)? = letters[..size].iter().position(|&known| known == letter)?;
        }
        Some(lanes)
    })
}
