//! Writes a value again, from other inputs. It is how a front end gets a value at a neighbouring texel.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Int, PassBuilder};
use crate::{Inst, Op, Value};

impl PassBuilder {
    /// The result of an op on these bits, if they and this builder's tables settle it.
    pub fn evaluate(&self, op: Op, operands: [u32; 3]) -> Option<u32> {
        op.eval(operands, &self.0.borrow().tables)
    }

    /// What `roots` would be if each key of `replaced` were its entry. Where the column or the row is replaced, taps follow it.
    ///
    /// What it writes is added to `replaced`, so a later call need not write it again. It cannot follow a carry of a loop that is
    /// still open, and then gives that loop's counter as the error.
    pub fn substitute(&self, roots: &[Value], replaced: &mut FxHashMap<Value, Value>) -> Result<Vec<Value>, Value> {
        let needed = self.needed(roots, replaced)?;
        let texel = [self.x(), self.y()].map(|own| replaced.get(&own.value()).map_or(own, |&to| Int::new(self, to)));
        // Another call may need other carries of a loop, and so another copy of it. So a loop's body is not remembered, and
        // neither is anything after the counter of one that is open.
        let mut is_in_open_loop = false;
        let (mut in_loops, mut open_carries) = (FxHashMap::default(), Vec::<usize>::new());
        for (at, &value) in needed.iter().enumerate() {
            let inst = self.definition(value).map_args(|arg| *in_loops.get(&arg).unwrap_or_else(|| &replaced[&arg]));
            let is_carry = |later: &&Value| self.definition(**later).op() == Op::Carry;
            let new = match inst.op() {
                Op::Loop(_) => match needed[at + 1..].iter().take_while(is_carry).count() {
                    0 => {
                        is_in_open_loop = true;
                        value
                    }
                    carries => {
                        open_carries.push(carries);
                        self.push(inst.op(), &[])
                    }
                },
                Op::Load(_) | Op::Tap(_) => self.read_again(inst, value, texel),
                op => self.push(op, inst.args()),
            };
            let is_next = inst.op() == Op::Next;
            let memory = if is_in_open_loop || open_carries.len() > usize::from(is_next) {
                &mut in_loops
            } else {
                &mut *replaced
            };
            memory.insert(value, new);
            if let Some(carries) = open_carries.last_mut().filter(|_| is_next) {
                *carries -= 1;
                open_carries.pop_if(|carries| *carries == 0);
            }
        }
        Ok(roots.iter().map(|root| *in_loops.get(root).unwrap_or_else(|| &replaced[root])).collect())
    }

    /// The values that `roots` are computed from, in order, short of those in `known`.
    fn needed(&self, roots: &[Value], known: &FxHashMap<Value, Value>) -> Result<Vec<Value>, Value> {
        let (mut needed, mut pending) = (FxHashSet::default(), roots.to_vec());
        // A loop's nexts are in the order of its carries, so one distance for each loop leads from a carry to its next.
        let mut distances = FxHashMap::default();
        while let Some(value) = pending.pop() {
            if known.contains_key(&value) || !needed.insert(value) {
                continue;
            }
            let inst = self.definition(value);
            match (inst.op(), inst.args()) {
                (Op::Next, &[carry, _]) => _ = distances.insert(self.definition(carry).args()[0], value.0 - carry.0),
                (Op::Carry, &[counter, _]) => pending.push(Value(value.0 + distances.get(&counter).ok_or(counter)?)),
                _ => {}
            }
            pending.extend(inst.args());
        }
        let mut needed = Vec::from_iter(needed);
        needed.sort_unstable();
        Ok(needed)
    }

    /// Writes the read `old` again as `inst`, as seen from `texel`.
    fn read_again(&self, inst: Inst, old: Value, texel: [Int<'_>; 2]) -> Value {
        let range = self.range(old);
        let has_moved = texel.map(Int::value) != [self.x().value(), self.y().value()];
        let inst = match inst.op() {
            Op::Tap(plane) if has_moved => {
                let at = [0, 1].map(|axis| {
                    let side = self.position(axis).1;
                    let at = texel[axis] + Int::new(self, inst.args()[axis]).min(side - 1);
                    at.lt(side).select_int(at, at - side).value()
                });
                Inst::new(Op::Load(plane), &at)
            }
            _ => inst,
        };
        self.0.borrow_mut().read(inst, range)
    }
}
