//! Global variables. Each is initialised when it is first used.

use rustc_hash::FxHashMap;

use super::flow::State;
use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::Item;
use crate::syntax::tree::{Name, Origin, Storage};

#[derive(Default)]
pub(super) struct Globals {
    /// A global has no number while its initialiser runs.
    numbers: FxHashMap<Name, Option<usize>>,
    /// The initial value of each, and whether it can be written.
    list: Vec<(Val, bool)>,
}

impl Globals {
    pub fn initial(&self, number: usize) -> &Val {
        &self.list[number].0
    }

    pub fn is_writable(&self, number: usize) -> bool {
        self.list[number].1
    }
}

impl Compiler<'_, '_> {
    pub(super) fn global_value(&self, number: usize) -> &Val {
        self.state.globals.get(&number).unwrap_or_else(|| self.globals.initial(number))
    }

    /// The number of a global, which the function that is running is taken to use.
    pub(super) fn global(&mut self, name: &Name) -> Outcome<usize> {
        let number = match self.globals.numbers.get(name) {
            Some(Some(number)) => *number,
            Some(None) => return self.fail(format!("the value of `{name}` depends on itself")),
            None => {
                self.globals.numbers.insert(name.clone(), None);
                let global = self.initialise_global(name)?;
                self.globals.numbers.insert(name.clone(), Some(self.globals.list.len()));
                self.globals.list.push(global);
                self.globals.list.len() - 1
            }
        };
        if self.globals.is_writable(number) {
            self.effects.globals.insert(number);
        }
        Ok(number)
    }

    fn initialise_global(&mut self, name: &str) -> Outcome<(Val, bool)> {
        let unit = self.unit;
        let definition = |item: Item| &unit.tree(item.piece).globals[item.number];
        let Some(items) = unit.globals.get(name) else {
            let Some(value) = self.host.global(name) else { return self.fail(format!("`{name}` is not defined")) };
            return Ok((self.import(&value)?, false));
        };
        let item = self.only_definition(name, items, |item| definition(item).origin)?;
        let global = definition(item);
        let value = self.within(item.piece, global.origin.at, |this| {
            let given = if global.storage == Storage::External { this.host.global(name) } else { None };
            let value = this.as_if_first(|this| this.initial_value(&global.variable))?;
            match given {
                Some(given) => {
                    // A host may have only floats to give.
                    let given = this.import(&given)?;
                    let given = if let Ty::Vector(base, _) = value.ty { this.with_base(given, base) } else { given };
                    this.convert(given, value.ty)
                }
                None if global.storage != Storage::Plain && global.variable.initialiser.is_none() => {
                    this.fail(format!("nothing gives `{name}` a value"))
                }
                None => Ok(value),
            }
        })?;
        Ok((value, global.storage == Storage::Plain))
    }

    /// Runs `work` as if before the entry function: at every texel, in no loop, and with no global written.
    fn as_if_first(&mut self, work: impl FnOnce(&mut Self) -> Outcome<Val>) -> Outcome<Val> {
        let state = std::mem::replace(&mut self.state, State::new(self.pass));
        let (outer_masks, around) = (std::mem::take(&mut self.outer_masks), std::mem::take(&mut self.loops.around));
        let (value, effects) = self.with_own_effects(work)?;
        if !self.state.globals.is_empty() {
            return self.fail("a global's initialiser cannot write to another global");
        }
        self.loops.unfinished_in_globals.push(effects.unfinished.value());
        (self.state, self.outer_masks, self.loops.around) = (state, outer_masks, around);
        Ok(value)
    }

    /// The first of some definitions of one thing. The others must be copies of it.
    pub(super) fn only_definition(
        &mut self,
        name: &str,
        items: &[Item],
        origin: impl Fn(Item) -> Origin,
    ) -> Outcome<Item> {
        self.spend(items.len())?;
        let first = origin(items[0]);
        let Some(&other) = items.iter().find(|&&item| origin(item).fingerprint != first.fingerprint) else {
            return Ok(items[0]);
        };
        let message =
            format!("`{name}` is also defined, in another way, at {}", self.unit.place(items[0].piece, first.at));
        self.within(other.piece, origin(other).at, |this| this.fail(message))
    }
}
