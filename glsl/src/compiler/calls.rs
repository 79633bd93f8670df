//! Calls. Each is inlined, and remembered: a graph of nodes calls one function at one coordinate many times.

use std::collections::BTreeSet;
use std::rc::Rc;

use matbake_ir::Value as Lane;
use matbake_ir::build::{Int, Mask, PassBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Jump;
use super::loops::Nest;
use super::overloads::Candidate;
use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome, builtins};
use crate::syntax::Item;
use crate::syntax::tree::{Base, ExprId, RESULT};

/// A call's result, and the values for its `out` arguments, by position.
pub(super) type Results = (Val, Vec<(usize, Val)>);

/// What some code did, and what it depended on, besides its variables.
#[derive(Clone)]
pub(super) struct Effects<'b> {
    /// The writable globals that it read or wrote.
    pub globals: BTreeSet<usize>,
    /// It has a loop that only the texels on the caller's path take part in. Its results are wrong at the others.
    pub needs_path: bool,
    /// It has a loop that was only probed.
    pub is_provisional: bool,
    pub nest: Nest,
    /// See [`Unfinished::which`](super::Unfinished::which). It is 0 off the path, so it needs no merging.
    pub unfinished: Int<'b>,
}

impl<'b> Effects<'b> {
    pub fn none(pass: &'b PassBuilder) -> Self {
        Self {
            globals: BTreeSet::new(),
            needs_path: false,
            is_provisional: false,
            nest: Nest::default(),
            unfinished: pass.int(0),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.globals.extend(&other.globals);
        self.needs_path |= other.needs_path;
        self.is_provisional |= other.is_provisional;
        self.nest = self.nest.beside(other.nest);
        self.note_unfinished(other.unfinished);
    }

    pub fn note_unfinished(&mut self, which: Int<'b>) {
        if which.constant() != Some(0) {
            self.unfinished = self.unfinished.equals(0).select_int(which, self.unfinished);
        }
    }
}

/// A call that has been written. It serves again with the same arguments and globals and, if it needed a path, within that.
///
/// A loop's counter and carries cannot be named once it is closed, so no later call matches one that depended on them.
struct Remembered<'b> {
    results: Results,
    effects: Effects<'b>,
    path: Option<Lane>,
    /// The [widest path](Compiler::widest_path) where it was written.
    widest: Lane,
    /// The value of each of [`Effects::globals`] before the call, and after it.
    globals: Vec<(usize, Val, Val)>,
}

#[derive(Default)]
pub(super) struct Memo<'b> {
    calls: FxHashMap<(Item, Vec<Val>), Vec<Rc<Remembered<'b>>>>,
    running: FxHashSet<Item>,
}

/// How many of the latest calls with the same arguments are tried.
const MOST_TRIED: usize = 16;

impl<'b> Compiler<'_, 'b> {
    pub(super) fn call_by_name(&mut self, name: &str, arguments: &[ExprId]) -> Outcome<Val> {
        let (mut values, mut locations) = (Vec::with_capacity(arguments.len()), Vec::new());
        for (position, &argument) in arguments.iter().enumerate() {
            if self.may_write(name, position)? && self.is_location(argument)? {
                let location = self.locate(argument)?;
                values.push(self.read(&location)?);
                locations.push((position, location));
            } else {
                values.push(self.expr(argument)?);
            }
        }
        let (result, outputs) = self.apply(name, values)?;
        for (position, value) in outputs {
            match locations.iter().find(|(at, _)| *at == position) {
                Some((_, location)) => _ = self.write(location, value)?,
                None => {
                    return self
                        .fail(format!("`{name}` writes to argument {}, so that must be a variable", position + 1));
                }
            }
        }
        Ok(result)
    }

    /// Whether any function of this name has an `out` parameter at this position.
    pub(super) fn may_write(&mut self, name: &str, position: usize) -> Outcome<bool> {
        let overloads = self.overloads(name);
        self.spend(overloads.len() / 4)?;
        let is_out =
            |&item: &Item| self.function(item).parameters.get(position).is_some_and(|parameter| parameter.is_out);
        Ok(builtins::first_output(name).is_some_and(|first| position >= first) || overloads.iter().any(is_out))
    }

    pub(super) fn apply(&mut self, name: &str, arguments: Vec<Val>) -> Outcome<Results> {
        let candidate = self.choose_overload(name, &arguments)?;
        // A built-in function for integers fits them better than the source's for floats.
        let are_integers = || arguments.iter().all(|argument| argument.ty.base() < Some(Base::Float));
        if candidate.as_ref().is_none_or(|candidate| !candidate.is_exact && are_integers())
            && let Some(results) = self.builtin(name, &arguments)?
            && (candidate.is_none() || results.0.ty.base() != Some(Base::Float))
        {
            return Ok(results);
        }
        if let Some(candidate) = candidate {
            return self.inline(&candidate, arguments);
        }
        if let Some(ty) = self.named_struct(name)? {
            return Ok((self.aggregate(ty, arguments)?, Vec::new()));
        }
        let exported = arguments.iter().map(|argument| self.export(argument)).collect::<Option<Vec<_>>>();
        match exported.and_then(|arguments| self.host.call(name, &arguments)) {
            Some(result) => Ok((self.import(&result)?, Vec::new())),
            None => self.fail(format!("there is no function `{}`", self.written_call(name, &arguments))),
        }
    }

    /// Runs `work`, and gives its effects. They are not added to those of the code around it.
    pub(super) fn with_own_effects<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, Effects<'b>)> {
        let outer = std::mem::replace(&mut self.effects, Effects::none(self.pass));
        let result = work(self)?;
        Ok((result, std::mem::replace(&mut self.effects, outer)))
    }

    fn inline(&mut self, candidate: &Candidate, arguments: Vec<Val>) -> Outcome<Results> {
        let (function, signature) = (self.function(candidate.item), &candidate.signature);
        let mut locals = Vec::with_capacity(arguments.len() + 8);
        locals.push(self.zero(signature.result));
        for ((argument, parameter), &ty) in arguments.into_iter().zip(&function.parameters).zip(&signature.parameters) {
            self.spend(argument.lanes.len() / 16)?;
            locals.push(if parameter.is_in { self.convert(argument, ty)? } else { self.zero(ty) });
        }
        let key = (candidate.item, locals);
        let call = match self.recall(&key) {
            Some(call) => {
                let written = call.globals.iter().filter(|(_, before, after)| before != after);
                self.state.globals.extend(written.map(|(number, _, after)| (*number, after.clone())));
                call
            }
            None => {
                let call = Rc::new(self.run_once_more(&key)?);
                self.memo.calls.entry(key).or_default().push(call.clone());
                call
            }
        };
        self.spend(call.globals.len() + call.path.map_or(0, |_| self.outer_masks.len()))?;
        match call.path.map(|path| (path, self.path())) {
            Some((wider, path)) if wider != path.value() => {
                let unfinished = path.select_int(call.effects.unfinished, 0);
                self.effects.add(&Effects { unfinished, ..call.effects.clone() });
            }
            _ => self.effects.add(&call.effects),
        }
        Ok(call.results.clone())
    }

    fn recall(&self, key: &(Item, Vec<Val>)) -> Option<Rc<Remembered<'b>>> {
        let serves = |call: &&Rc<Remembered<'b>>| {
            (self.loops.around.is_probing || !call.effects.is_provisional)
                && call.globals.iter().all(|(number, before, _)| self.global_value(*number) == before)
                && call.path.is_none_or(|path| path == self.widest_path().value() || path == self.path().value())
        };
        self.memo.calls.get(key)?.iter().rev().take(MOST_TRIED).find(serves).cloned()
    }

    /// All the texels that take the round of the loop around, or else all of the pass.
    fn widest_path(&self) -> Mask<'b> {
        self.loops.around.active.unwrap_or_else(|| self.pass.mask(true))
    }

    /// Writes a call that is not remembered. If it has been written for another path, it is now written for the widest, and so
    /// serves for all. Otherwise each condition in a chain of calls would double the loops under it.
    fn run_once_more(&mut self, key: &(Item, Vec<Val>)) -> Outcome<Remembered<'b>> {
        let widest = self.widest_path();
        let mut earlier = self.memo.calls.get(key).into_iter().flatten().rev().take(MOST_TRIED);
        if !earlier.any(|call| call.path.is_some() && call.widest == widest.value() && !call.effects.is_provisional) {
            return self.run(key.0, key.1.clone());
        }
        let outer_masks = std::mem::replace(&mut self.outer_masks, vec![widest]);
        let mask = std::mem::replace(&mut self.state.mask, self.pass.mask(true));
        let call = self.run(key.0, key.1.clone());
        (self.outer_masks, self.state.mask) = (outer_masks, mask);
        call
    }

    fn run(&mut self, item: Item, locals: Vec<Val>) -> Outcome<Remembered<'b>> {
        let function = self.function(item);
        if !self.memo.running.insert(item) {
            return self.fail(format!("`{}` calls itself, which GLSL does not allow", function.name));
        }
        self.spend(self.state.globals.len())?;
        let (globals_before, caller_mask) = (self.state.globals.clone(), self.state.mask);
        let caller_locals = std::mem::replace(&mut self.state.locals, locals);
        let outer_masks = self.outer_masks.len();
        self.outer_masks.extend(Some(caller_mask).filter(|mask| mask.constant() != Some(true)));
        self.state.mask = self.pass.mask(true);
        self.calls.push((item, self.piece, self.at));

        let start = self.start();
        let ((), effects) = self.with_own_effects(|this| {
            this.within(item.piece, function.origin.at, |this| {
                this.statement(function.body)?;
                this.land(Jump::Return, start)
            })
        })?;

        self.calls.pop();
        self.memo.running.remove(&item);
        self.outer_masks.truncate(outer_masks);
        self.state.mask = caller_mask;
        let mut locals = std::mem::replace(&mut self.state.locals, caller_locals);
        locals.resize(RESULT + 1 + function.parameters.len(), Val::default());
        let outputs = function.parameters.iter().zip(locals.drain(RESULT + 1..)).enumerate();
        let outputs = outputs.filter(|(_, (parameter, value))| parameter.is_out && value.ty != Ty::Void);
        let outputs = outputs.map(|(position, (_, value))| (position, value)).collect();
        let change = |&number: &usize| {
            let before = globals_before.get(&number).unwrap_or_else(|| self.globals.initial(number));
            (number, before.clone(), self.global_value(number).clone())
        };
        Ok(Remembered {
            results: (locals.swap_remove(RESULT), outputs),
            path: effects.needs_path.then(|| self.path().value()),
            widest: self.widest_path().value(),
            globals: effects.globals.iter().map(change).collect(),
            effects,
        })
    }
}
