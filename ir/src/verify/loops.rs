//! Checks the structure of a pass's loops, and finds those that a backend may leave early.

use super::Checked;
use crate::{Alu, Kernel, LoopSpan, Op, Type, Value};

/// The loops that are open at the end of the steps so far.
#[derive(Default)]
pub(super) struct Nest {
    open: Vec<LoopSpan>,
    /// For each step, whether it is inside a loop that has ended.
    is_hidden: Vec<bool>,
}

impl Nest {
    pub fn check_visible(&self, value: Value) -> Checked<()> {
        match self.is_hidden.get(value.index()) {
            None => Err(format!("{value} is not defined before this")),
            Some(true) => Err(format!("{value} is inside a loop that has ended")),
            Some(false) => Ok(()),
        }
    }

    /// The counter of the innermost loop that is still open.
    pub fn unclosed(&self) -> Option<Value> {
        self.open.last().map(|span| span.counter)
    }

    /// Extends the innermost loop by the kernel's last step, or opens or closes one.
    pub fn follow(&mut self, kernel: &mut Kernel) -> Checked<()> {
        let at = self.is_hidden.len();
        self.is_hidden.push(false);
        let (inst, after) = (kernel.steps[at].inst, at + 1..at + 1);
        match (inst.op(), inst.args(), self.open.last_mut()) {
            (Op::Carry | Op::Next, _, None) => return Err("no loop is open".into()),
            (Op::Carry, &[counter, first], Some(span)) => {
                if span.carries.end != at || counter != span.counter {
                    return Err("a carry must name its loop's counter, and come before the body".into());
                }
                if first >= counter {
                    return Err("a carry's first value must come before the loop".into());
                }
                span.carries.end += 1;
            }
            (Op::Next, &[carry, updated], Some(span)) => {
                if span.nexts.is_empty() {
                    (span.body, span.nexts) = (span.carries.end..at, at..at);
                }
                if span.carries.clone().nth(span.nexts.len()) != Some(carry.index()) {
                    return Err("the nexts must name the loop's carries in order".into());
                }
                if updated.index() >= span.nexts.start {
                    return Err("a next cannot use another next of its loop".into());
                }
                span.nexts.end += 1;
                self.close_if_whole(kernel);
            }
            (_, _, Some(span)) if !span.nexts.is_empty() => {
                return Err("a loop's nexts must stand together at its end".into());
            }
            (Op::Loop(rounds), ..) => {
                if self.open.len() == Op::MAX_NESTING {
                    return Err(format!("loops may be nested at most {} deep", Op::MAX_NESTING));
                }
                let around: u64 = self.open.iter().map(|span| u64::from(span.rounds)).product();
                if around * u64::from(rounds) > u64::from(Op::MAX_NESTED_ROUNDS) {
                    return Err(format!("nested loops may have at most {} rounds in all", Op::MAX_NESTED_ROUNDS));
                }
                let (counter, carries, body, nexts) = (Value(at as u32), after.clone(), after.clone(), after);
                self.open.push(LoopSpan { counter, rounds, carries, body, nexts, inner: Vec::new(), active: None });
            }
            _ => {}
        }
        Ok(())
    }

    fn close_if_whole(&mut self, kernel: &mut Kernel) {
        let Some(mut span) = self.open.pop_if(|span| span.nexts.len() == span.carries.len()) else { return };
        self.is_hidden[span.counter.index()..span.nexts.start].fill(true);
        span.active = active_mask(kernel, &span);
        self.open.last_mut().map_or(&mut kernel.loops, |outer| &mut outer.inner).push(span);
    }
}

/// The first carry, if it is a mask that can only be cleared, and every other carry keeps its value where it is clear.
fn active_mask(kernel: &Kernel, span: &LoopSpan) -> Option<Value> {
    let active = Value(span.carries.start as u32);
    let holds = |next: usize| {
        let &[carry, updated] = kernel.steps[next].args() else { return false };
        match (kernel.step(updated).op(), kernel.step(updated).args()) {
            _ if updated == carry => true,
            (Op::Const(_, 0), _) => carry == active,
            (Op::Alu(Alu::Both), masks) => carry == active && masks.contains(&active),
            (Op::Alu(Alu::Select | Alu::ISelect), &[mask, _, off]) => (mask, off) == (active, carry),
            _ => false,
        }
    };
    (kernel.step(active).ty == Type::Mask && span.nexts.clone().all(holds)).then_some(active)
}
