//! Makes a `Glsl` node from a `glsl` block.

use matbake_graph::authoring;
use matbake_graph::describe::Accepts;
use serde_json::{Map, Value as Json, json};

use super::catalog::CATALOG;
use super::draft::Wire;
use super::evaluator::{Evaluator, Failed, Outcome};
use super::operands::all;
use super::source_map::{ArgumentSpans, CODE};
use super::value::Value;
use crate::syntax::{self, Argument, Arguments, ExprKind, Span};

/// The argument that is the node's field, and no input.
const SEED: &str = "seed";

/// How many ops the GLSL compiler writes in the time of a step.
const OPS_PER_STEP: usize = 2;

impl<'u> Evaluator<'u> {
    pub fn glsl(&mut self, arguments: Option<&'u Arguments>, code: Span, span: Span) -> Outcome<Value<'u>> {
        let arguments = arguments.map_or(&[][..], |arguments| &arguments.items);
        self.charge(code.range().len() / 4 + arguments.len(), span)?;
        let mut named = all(arguments.iter().map(|argument| Ok((self.input_name(argument)?, argument))))?;
        // The node's ports are in the order of their names.
        named.sort_by_key(|(name, _)| *name);
        if let Some([_, (name, second)]) = named.array_windows().find(|[first, second]| first.0 == second.0) {
            return self.refuse(second.name.unwrap_or(second.value.span), format!("`{name}` is given twice"));
        }
        let spans = named.iter().map(|(name, argument)| (Box::from(*name), argument.value.span));
        let spans: ArgumentSpans = [(Box::from(CODE), code)].into_iter().chain(spans).collect();

        let mut fields = Map::from_iter([(CODE.to_owned(), Json::from(syntax::code_value(self.text(code))))]);
        let (seeds, inputs): (Vec<_>, Vec<_>) = named.into_iter().partition(|(name, _)| *name == SEED);
        let wires = all(inputs.iter().map(|(_, argument)| {
            let operand = self.operand(&argument.value);
            self.wire(&operand, Accepts::Any)
        }));
        for (_, argument) in seeds {
            let operand = self.operand(&argument.value);
            fields.insert(SEED.to_owned(), self.field(matbake_graph::describe::Form::Whole, &operand, "`seed`")?);
        }
        fields.insert("inputs".to_owned(), inputs.iter().map(|(name, _)| (*name, json!({"Node": ""}))).collect());
        let (template, wires) = (self.template(&CATALOG.glsl, fields, &spans, span)?, wires?);

        let known = |wire: Wire| (self.draft.value_type(wire), self.draft.known(wire).and_then(Wire::literal));
        let known = Vec::from_iter(wires.iter().copied().map(known));
        match authoring::try_out(&self.draft.template(template).node, &known) {
            Ok(ops) => self.charge(ops / OPS_PER_STEP, span)?,
            Err(fault) => {
                // It may have been stopped by its own limit.
                self.steps += super::evaluator::MAX_STEPS / 64;
                return self.refuse_faults(&CATALOG.glsl, vec![fault], &spans, span);
            }
        }
        self.draft_at(span);
        Ok(self.add_called(template, &wires, Some(spans)).into())
    }

    fn input_name(&mut self, argument: &Argument) -> Outcome<&'u str> {
        match (argument.name, &argument.value.kind) {
            (Some(name), _) => Ok(self.text(name)),
            (None, ExprKind::Name) => Ok(self.text(argument.value.span)),
            (None, ExprKind::Error) => Err(Failed),
            (None, _) => {
                let error = self.error(argument.value.span, "the code needs a name for this");
                self.fail(error.help("write `name: value`"))
            }
        }
    }
}
