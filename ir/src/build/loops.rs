//! Writes loops.

use super::{Float, Int, Mask, PassBuilder, Scalar};
use crate::{Alu, Op, Type, Value};

/// A loop whose body is being written. [`PassBuilder::open_loop`] gives one.
///
/// A value that the body computes from the counter or a carry cannot be used once the loop is closed. Any other can, even
/// the result of an inner loop, since it is moved out.
#[derive(Debug)]
#[must_use = "a loop must be closed"]
pub struct OpenLoop<'b> {
    counter: Int<'b>,
    active: Option<Mask<'b>>,
    /// Each [`Op::Carry`] but the active mask's, and the type that it stands for.
    carries: Vec<(Value, Type)>,
}

impl PassBuilder {
    /// An [`Op::Loop`]: `body` takes the round's number and the carried values, and gives those for
    /// the next round. The result is what the last round gives, or `first` if there are no rounds.
    ///
    /// The verifier refuses too many rounds, a body that gives too few values, and any later use of what the body computed.
    pub fn repeat<'b>(
        &'b self,
        rounds: u32,
        first: &[Float<'b>],
        body: impl FnOnce(Int<'b>, &[Float<'b>]) -> Vec<Float<'b>>,
    ) -> Vec<Float<'b>> {
        if rounds == 0 || first.is_empty() {
            return first.to_vec();
        }
        let scalars = |floats: &[Float<'b>]| Vec::from_iter(floats.iter().copied().map(Scalar::Float));
        let floats = |scalars: Vec<Scalar<'b>>| Vec::from_iter(scalars.iter().map(|one| Float::new(self, one.value())));
        let open = self.open_loop(rounds, None, &scalars(first));
        let updated = body(open.counter(), &floats(open.carries()));
        floats(open.close(self.mask(true), &scalars(&updated)).0)
    }

    /// Opens a loop of at least one round, which carries values that start as `first`.
    ///
    /// With no mask, every texel takes every round. With one, a texel takes part from the start if the mask is set, and until
    /// [`OpenLoop::close`] says otherwise; backends then end the loop once no texel takes part.
    pub fn open_loop<'b>(&'b self, rounds: u32, active: Option<Mask<'b>>, first: &[Scalar<'b>]) -> OpenLoop<'b> {
        let first = Vec::from_iter(first.iter().map(|&first| (selectable(first), first.ty())));
        let counter = self.push(Op::Loop(rounds), &[]);
        let carry = |first: Value| self.push(Op::Carry, &[counter, first]);
        let active = active.map(|active| Mask::new(self, carry(active.value())));
        let carries = first.into_iter().map(|(first, ty)| (carry(first), ty)).collect();
        OpenLoop { counter: Int::new(self, counter), active, carries }
    }

    /// The value of type `ty` that [`selectable`] made `value` of.
    fn restored(&self, (value, ty): (Value, Type)) -> Scalar<'_> {
        if ty == Type::Mask { Scalar::Mask(self.int(0).lt(Int::new(self, value))) } else { self.scalar(value) }
    }
}

impl<'b> OpenLoop<'b> {
    /// The round's number, from 0.
    pub fn counter(&self) -> Int<'b> {
        self.counter
    }

    /// Where this round counts. An inner loop should start from this, so that other texels do not keep it going.
    pub fn active(&self) -> Mask<'b> {
        self.active.unwrap_or_else(|| self.counter.builder.mask(true))
    }

    /// The carried values, as the round begins.
    pub fn carries(&self) -> Vec<Scalar<'b>> {
        self.carries.iter().map(|&carry| self.counter.builder.restored(carry)).collect()
    }

    /// Ends the body. Where the round counts, the carries become `updated`, and the next round counts if `goes_on` is set.
    /// A loop with no mask ignores that.
    ///
    /// It gives the carries after the loop, and where the loop would have gone on if it had more rounds.
    pub fn close(self, goes_on: Mask<'b>, updated: &[Scalar<'b>]) -> (Vec<Scalar<'b>>, Mask<'b>) {
        let pass = self.counter.builder;
        let update = |(&(carry, ty), &updated): (&(Value, Type), &Scalar<'b>)| {
            let select = if ty == Type::F32 { Alu::Select } else { Alu::ISelect };
            let updated = selectable(updated);
            self.active.map_or(updated, |active| pass.push(Op::Alu(select), &[active.value(), updated, carry]))
        };
        let updated = Vec::from_iter(self.carries.iter().zip(updated).map(update));
        let next = |carry: Value, updated: Value| pass.push(Op::Next, &[carry, updated]);
        let unfinished = self.active.map(|active| Mask::new(pass, next(active.value(), (active & goes_on).value())));
        let nexts = self.carries.iter().zip(updated).map(|(&(carry, ty), updated)| (next(carry, updated), ty));
        let last = Vec::from_iter(nexts).into_iter().map(|next| pass.restored(next)).collect();
        (last, unfinished.unwrap_or_else(|| pass.mask(false)))
    }
}

/// No op selects between masks, so a carried mask is an integer.
fn selectable(scalar: Scalar<'_>) -> Value {
    if let Scalar::Mask(mask) = scalar { mask.select_int(1, 0).value() } else { scalar.value() }
}
