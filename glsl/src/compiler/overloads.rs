//! Chooses the function that a call means.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::Item;
use crate::syntax::tree::{Base, Function};

pub(super) struct Signature {
    pub result: Ty,
    pub parameters: Vec<Ty>,
}

pub(super) type Signatures = FxHashMap<Item, Rc<Signature>>;

/// A function of the source that can take some arguments.
pub(super) struct Candidate {
    pub item: Item,
    pub signature: Rc<Signature>,
    pub is_exact: bool,
}

impl<'a> Compiler<'a, '_> {
    pub(super) fn function(&self, item: Item) -> &'a Function {
        &self.unit.tree(item.piece).functions[item.number]
    }

    pub(super) fn overloads(&self, name: &str) -> &'a [Item] {
        self.unit.functions.get(name).map_or(&[], Vec::as_slice)
    }

    fn signature(&mut self, item: Item) -> Outcome<Rc<Signature>> {
        if let Some(known) = self.signatures.get(&item) {
            return Ok(known.clone());
        }
        let function = self.function(item);
        let signature = self.within(item.piece, function.origin.at, |this| {
            let parameters = function.parameters.iter().map(|parameter| this.resolve(&parameter.ty));
            Ok(Rc::new(Signature {
                parameters: parameters.collect::<Outcome<_>>()?,
                result: this.resolve(&function.result)?,
            }))
        })?;
        self.signatures.insert(item, signature.clone());
        Ok(signature)
    }

    /// The function of the source that fits best, if any fits.
    pub(super) fn choose_overload(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Candidate>> {
        let mut fitting: Vec<Candidate> = Vec::new();
        self.spend(self.overloads(name).len())?;
        for &item in self.overloads(name) {
            let parameters = &self.function(item).parameters;
            if parameters.len() != arguments.len() {
                continue;
            }
            let signature = self.signature(item)?;
            let given = || arguments.iter().map(|argument| argument.ty).zip(signature.parameters.iter().copied());
            let fits = given().zip(parameters).all(|((given, wanted), parameter)| {
                (!parameter.is_in || given.converts_to(wanted)) && (!parameter.is_out || wanted.converts_to(given))
            });
            if fits {
                fitting.push(Candidate { item, is_exact: given().all(|(given, wanted)| given == wanted), signature });
            }
        }
        // One function is better than another if it converts only some of the arguments that the other does. A conversion to
        // `uint` and one to `float` are not ranked by GLSL, and here the first wins.
        let costs = |candidate: &Candidate| {
            let cost = |(given, wanted): (&Val, &Ty)| {
                if given.ty == *wanted { None } else { wanted.base().or(Some(Base::Float)) }
            };
            Vec::from_iter(arguments.iter().zip(&candidate.signature.parameters).map(cost))
        };
        let Some(best) = (0..fitting.len()).min_by_key(|&at| (fitting.len() > 1).then(|| costs(&fitting[at]))) else {
            return Ok(None);
        };
        if fitting.len() > 1 {
            let least = costs(&fitting[best]);
            if fitting.iter().any(|other| costs(other).iter().zip(&least).any(|(other, least)| other < least)) {
                return self
                    .fail(format!("`{}` fits several functions equally well", self.written_call(name, arguments)));
            }
            let twins = fitting.iter().filter(|other| other.signature.parameters == fitting[best].signature.parameters);
            let (twins, unit) = (Vec::from_iter(twins.map(|twin| twin.item)), self.unit);
            self.only_definition(name, &twins, |item| unit.tree(item.piece).functions[item.number].origin)?;
        }
        Ok(Some(fitting.swap_remove(best)))
    }

    pub(super) fn written_call(&self, name: &str, arguments: &[Val]) -> String {
        format!("{name}({})", Vec::from_iter(arguments.iter().map(|argument| self.name_of(argument.ty))).join(", "))
    }
}
