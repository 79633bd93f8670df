//! Derivatives. No op gives one, so the instructions of the value are written again for the neighbouring texel.

use matbake_ir::Value as Lane;
use matbake_ir::build::{Float, Mask};

use crate::compiler::value::Val;
use crate::compiler::{Compiler, Outcome};

impl<'b> Compiler<'_, 'b> {
    pub(super) fn derivative_function(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let [argument] = arguments else { return Ok(None) };
        let Some(values) = self.floats(argument) else { return Ok(None) };
        let is_coarse = name.ends_with("Coarse");
        Ok(Some(Val::floats(match name.strip_suffix("Coarse").or_else(|| name.strip_suffix("Fine")).unwrap_or(name) {
            "dFdx" => self.derivative(&values, 0, is_coarse)?,
            "dFdy" => self.derivative(&values, 1, is_coarse)?,
            "fwidth" => {
                let (across, down) = (self.derivative(&values, 0, is_coarse)?, self.derivative(&values, 1, is_coarse)?);
                across.into_iter().zip(down).map(|(across, down)| across.abs() + down.abs()).collect()
            }
            _ => return Ok(None),
        })))
    }

    fn derivative(&mut self, values: &[Float<'b>], axis: usize, is_coarse: bool) -> Outcome<Vec<Float<'b>>> {
        let (others, is_before) = self.at_neighbour(values, axis)?;
        let fine =
            Vec::from_iter(values.iter().zip(others).map(|(&own, other)| is_before.select(own - other, other - own)));
        if !is_coarse {
            return Ok(fine);
        }
        // The whole quad takes that of its first row or column.
        let (others, is_before) = self.at_neighbour(&fine, 1 - axis)?;
        Ok(fine.into_iter().zip(others).map(|(own, other)| is_before.select(other, own)).collect())
    }

    /// These values at the neighbour, and where that comes before this texel.
    fn at_neighbour(&mut self, values: &[Float<'b>], axis: usize) -> Outcome<(Vec<Float<'b>>, Mask<'b>)> {
        let (neighbour, moved) = self.neighbours[axis].get_or_insert_with(|| {
            let neighbour = self.host.neighbour(self.pass, axis);
            let moved = neighbour.moves.iter().copied().collect();
            (neighbour, moved)
        });
        let (is_before, lanes) = (neighbour.is_before, Vec::from_iter(values.iter().map(|value| value.value())));
        let others: Vec<Lane> = self.pass.substitute(&lanes, moved).unwrap_or_else(|counter| {
            // That loop will be run again, unrolled, so any values will do.
            self.loops.differentiated.insert(counter);
            values.iter().map(|&value| (-value).value()).collect()
        });
        // Within a real loop nothing is remembered of this, so each derivative may look through all that has been written.
        self.spend(if self.loops.around.is_empty() { 1 } else { self.pass.ops() / 16 })?;
        Ok((others.into_iter().map(|other| self.float(other)).collect(), is_before))
    }
}
