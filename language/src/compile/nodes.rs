//! Makes a node from a call of its function.
//!
//! Arguments for ports become wires. Those for fields become constants in the form that the node's `Deserialize` reads,
//! which also fills in the defaults. The node's own checks then run, and their faults are marked at the arguments.

use std::rc::Rc;

use matbake_graph::describe::{Accepts, FieldInfo, Form, Variant};
use matbake_graph::nodes::Node;
use matbake_graph::{GraphError, Input, StrandLayer, Value as Literal, authoring};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::calls::{Call, Matched};
use super::catalog::{CATALOG, Kind, snake_case};
use super::draft::{Template, TemplateId, Wire};
use super::evaluator::{Evaluator, Failed, Outcome};
use super::operands::all;
use super::resample::{resampling, steps_of};
use super::source_map::{ArgumentSpans, narrowed};
use super::value::{Choice, ChoiceOrigin, Operand, Text, Value, number_text};
use super::{paths, signatures, wording};
use crate::syntax::Span;

type Fields = Map<String, Json>;

/// What converting an item of a list costs, and making a node from its fields, in steps.
const STEPS_PER_ITEM: usize = 4;
const STEPS_PER_TEMPLATE: usize = 16;

impl<'u> Evaluator<'u> {
    pub fn call_node(&mut self, kind: &'static Kind, mut call: Call<'u>) -> Outcome<Value<'u>> {
        self.check_unnamed(kind, &call)?;
        let mut matched = self.match_in_order(&mut call, &kind.parameters, &kind.in_order);
        let (spans, port_count) = (matched.spans(&kind.parameters), kind.info.ports.len());
        // A resampler reads each signal of a surface or a record alike.
        let whole = matched.operands.first_mut().and_then(Option::as_mut).and_then(|first| {
            let is_whole = kind.is_resampler && matches!(first.value, Value::Surface(_) | Value::Record(_));
            is_whole.then(|| std::mem::replace(first, Value::Number(0.0).at(first.span)))
        });
        let (wires, fields) =
            (self.ports(kind, &matched), self.fields(kind.info.fields, &matched.operands[port_count..]));
        let mut fields = fields.and_then(|fields| matched.is_sound.then_some(fields).ok_or(Failed))?;
        let given = kind.info.ports.iter().zip(&matched.operands).filter(|(_, operand)| operand.is_some());
        fields.extend(given.map(|(port, _)| (port.name.to_owned(), json!({"Node": ""}))));
        self.place_files(kind, &mut fields, &matched);
        for (name, default) in signatures::own_defaults(&kind.name).into_iter().filter(|own| !own.1.is_null()) {
            fields.entry(name).or_insert(default);
        }
        let lone_axis = if kind.name == "pattern" { self.pattern_axes(&mut fields, call.span)? } else { None };

        let template = self.template(kind, fields, &spans, call.span)?;
        let node = &self.draft.template(template).node;
        let missing: Vec<&str> = authoring::missing_operands(node);
        let missing: Vec<&str> = kind.parameters.iter().copied().filter(|name| missing.contains(name)).collect();
        self.require(&call, &matched, &missing)?;
        self.check_effects(kind, &matched)?;
        let mut wires = self.with_defaults(template, wires?);
        if signatures::takes_depth(&kind.name) {
            wires[0] = self.at_depth(wires[0], kind.argument(&matched, signatures::DEPTH), &call)?;
        }
        let types: Vec<_> = wires.iter().map(|&wire| self.draft.value_type(wire)).collect();
        if let Err(fault) = authoring::result(&self.draft.template(template).node, &types) {
            return self.refuse_faults(kind, vec![fault], &spans, call.span);
        }

        self.draft_at(call.span);
        if let Some(axis) = lone_axis {
            // Along the diagonal, both waves are the one that was asked for.
            let both = self.add_called(template, &wires, Some(spans));
            let diagonal = resampling(&mut self.draft, [0, 1].map(|own| [f32::from(u8::from(own == axis)); 2]));
            return Ok(self.draft.add(diagonal, &[both, Literal::Vec2([0.0; 2]).into()]).into());
        }
        let Some(whole) = whole else { return Ok(self.add_called(template, &wires, Some(spans)).into()) };
        let steps = steps_of(&mut self.draft, template);
        self.map_signals(&whole, steps, &mut |this, signal| {
            wires[0] = signal;
            this.draft_at(call.span);
            this.add_called(template, &wires, Some(spans.clone()))
        })
    }

    /// Fills in the axis that a `pattern` leaves out, and gives the other if it alone is to have a wave.
    fn pattern_axes(&mut self, fields: &mut Fields, span: Span) -> Outcome<Option<usize>> {
        let (axis, count) = match (fields.get("x"), fields.get("y")) {
            (Some(_), Some(_)) => return Ok(None),
            (Some(count), None) => (0, count.clone()),
            (None, Some(count)) => (1, count.clone()),
            (None, None) => return self.refuse(span, "`pattern` needs `x` or `y`, or both"),
        };
        fields.insert(["y", "x"][axis].to_owned(), count);
        if fields.get("kind").is_some_and(|kind| kind == "Checker") {
            return Ok(None);
        }
        match fields.insert("mix".to_owned(), "Max".into()) {
            Some(_) => self.refuse(span, "`mix` combines two waves, so it needs both `x` and `y`"),
            None => Ok(Some(axis)),
        }
    }

    /// A height from 0 to 1 in the units of UV.
    fn at_depth(&mut self, height: Wire, depth: Option<&Operand<'u>>, call: &Call<'u>) -> Outcome<Wire> {
        let Some(depth) = depth else {
            let error = self.error(call.span, format!("`{}` needs `depth`", call.name));
            return self.fail(error.help("give the surface's `normal_strength`, as in `depth: 0.01`"));
        };
        let depth = self.float(depth)?;
        Ok(if depth == Wire::ONE { height } else { self.draft_at(call.span).times(height, depth) })
    }

    /// Adds a node, and keeps where the arguments of its call are.
    pub fn add_called(&mut self, template: TemplateId, wires: &[Wire], spans: Option<ArgumentSpans>) -> Wire {
        let (count, wire) = (self.draft.len(), self.draft.add(template, wires));
        if let Some(signal) = wire.signal().filter(|_| self.draft.len() > count) {
            self.draft.signal_mut(signal).arguments = spans;
        }
        wire
    }

    fn ports(&mut self, kind: &Kind, matched: &Matched<'u>) -> Outcome<Vec<Option<Wire>>> {
        let ports = kind.info.ports.iter().zip(&matched.operands);
        all(ports.map(|(port, operand)| operand.as_ref().map(|operand| self.wire(operand, port.accepts)).transpose()))
    }

    fn with_defaults(&self, template: TemplateId, wires: Vec<Option<Wire>>) -> Vec<Wire> {
        let default = |input: &Input| if let &Input::Const(literal) = input { literal.into() } else { Wire::ZERO };
        let defaults = authoring::ports(&self.draft.template(template).node).into_iter().map(default);
        wires.into_iter().zip(defaults).map(|(wire, default)| wire.unwrap_or(default)).collect()
    }

    /// Puts the folder in which it was written before each string that is the path of a file.
    fn place_files(&mut self, kind: &Kind, fields: &mut Fields, matched: &Matched<'u>) {
        let is_text = |operand: &Option<Operand<'u>>| matches!(operand, Some(Operand { value: Value::Text(_), .. }));
        let Some(mut node) = matched.operands.iter().any(is_text).then(|| read_node(kind, fields).ok()).flatten()
        else {
            return;
        };
        let files = authoring::file_fields(&mut node);
        for (name, operand) in kind.parameters.iter().zip(&matched.operands).filter(|(name, _)| files.contains(name)) {
            if let Some(Operand { value: Value::Text(text), .. }) = operand {
                fields.insert((*name).to_owned(), self.path(text).into());
            }
        }
    }

    /// A string that is used as a path.
    pub fn path(&mut self, text: &Text<'u>) -> String {
        self.outputs.paths.extend(text.param);
        paths::of_file(text.folder, &text.text)
    }

    /// The template of a node with these fields, once it has passed its checks.
    pub fn template(
        &mut self,
        kind: &'static Kind,
        fields: Fields,
        spans: &[(Box<str>, Span)],
        span: Span,
    ) -> Outcome<TemplateId> {
        self.charge(STEPS_PER_TEMPLATE + fields.values().map(size).sum::<usize>(), span)?;
        let node =
            read_node(kind, &fields).or_else(|error| self.refuse(span, wording::reworded(&error.to_string())))?;
        let faults = authoring::faults(&node);
        if !faults.is_empty() {
            return self.refuse_faults(kind, faults, spans, span);
        }
        // The operators make the same nodes, with nothing to tell their templates apart.
        let is_plain = kind.info.fields.is_empty()
            && authoring::missing_operands(&node).is_empty()
            && fields.len() == kind.info.ports.len();
        let key = if is_plain { Json::Null } else { Json::Object(fields.clone()) };
        Ok(self.draft.add_template(Template { node, call: Some((kind, fields)), is_resampler: kind.is_resampler }, key))
    }

    #[cold]
    pub fn refuse_faults<T>(
        &mut self,
        kind: &Kind,
        faults: Vec<GraphError>,
        spans: &[(Box<str>, Span)],
        span: Span,
    ) -> Outcome<T> {
        for fault in faults {
            let place = fault.path.strip_prefix(".inputs[").unwrap_or(&fault.path).trim_start_matches('.');
            let name = place.split(['.', '[', ']']).next().filter(|name| !name.is_empty());
            let given = spans.iter().find(|argument| Some(&*argument.0) == name);
            let subject = place.rsplit('.').next().filter(|last| !last.contains(['[', ']']) && name.is_some()).or(name);
            let message = wording::about(subject.or(Some(&kind.name)), &fault.reason);
            let at = given.map_or(span, |argument| narrowed(&self.frame.unit.source.text, argument.1, place));
            let mut error = self.error(at, message);
            if let Some(name) = name.filter(|_| given.is_none() && self.would_show(&error))
                && let Some(default) = (kind.info.defaults)().get(name).filter(|default| default.is_number())
            {
                error = error.help(format!("its default is {default}: give it with `{name}:`"));
            }
            self.report(error);
        }
        Err(Failed)
    }

    /// A strand layer, the wires of the ports that its statement gives, and where its arguments are.
    pub fn strand_layer(&mut self, mut call: Call<'u>) -> Outcome<(StrandLayer, Vec<Option<Wire>>, ArgumentSpans)> {
        let kind = &CATALOG.strand_layer;
        let matched = self.match_in_order(&mut call, &kind.parameters, &kind.in_order);
        let (wires, spans) = (self.ports(kind, &matched), matched.spans(&kind.parameters));
        let fields = Json::Object(self.fields(kind.info.fields, &matched.operands[kind.info.ports.len()..])?);
        let layer = StrandLayer::deserialize(&fields).or_else(|error| self.refuse(call.span, error.to_string()))?;
        self.require(&call, &matched, &[])?;
        let faults = authoring::layer_faults(&layer);
        if faults.is_empty() { Ok((layer, wires?, spans)) } else { self.refuse_faults(kind, faults, &spans, call.span) }
    }

    /// A choice that has arguments, such as `twill(step: 4)`.
    pub fn call_choice(&mut self, variant: &'static Variant, mut call: Call<'u>) -> Outcome<Value<'u>> {
        let names: Vec<&str> = variant.fields.iter().map(|field| field.name).collect();
        let matched = self.match_arguments(&mut call, &names);
        let fields = self.fields(variant.fields, &matched.operands);
        let missing = names.iter().zip(&matched.operands).filter(|(_, operand)| operand.is_none());
        self.require(&call, &matched, &missing.map(|(&name, _)| name).collect::<Vec<_>>())?;
        Ok(Value::Choice(Rc::new(Choice { name: call.name, origin: ChoiceOrigin::Call(fields?) })))
    }

    fn fields(&mut self, fields: &[FieldInfo], operands: &[Option<Operand<'u>>]) -> Outcome<Fields> {
        let given = fields.iter().zip(operands).filter_map(|(field, operand)| Some((field, operand.as_ref()?)));
        let converted = all(given.map(|(field, operand)| {
            let what = format!("`{}`", field.name);
            let json = match field.form {
                // One number stands for each of a pair.
                Form::Array(item, count)
                    if operand.value.value_type(&self.draft) == Some(matbake_graph::ValueType::Float) =>
                {
                    Json::Array(vec![self.field(*item, operand, &what)?; count])
                }
                form => self.field(form, operand, &what)?,
            };
            // The node checks this too, but it is not made if another argument has an error.
            let numbers =
                json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice).iter().filter_map(Json::as_f64);
            match authoring::breach(field.rule, numbers.map(|number| number as f32).collect()) {
                Some(reason) => self.refuse(operand.span, wording::about(Some(field.name), &reason)),
                None => Ok((field.name.to_owned(), json)),
            }
        }));
        converted.map(Fields::from_iter)
    }

    pub fn field(&mut self, form: Form, operand: &Operand<'u>, what: &str) -> Outcome<Json> {
        self.charge(STEPS_PER_ITEM, operand.span)?;
        let word = if let Value::Choice(choice) = &operand.value { choice.name } else { self.text(operand.span) };
        Ok(match form {
            Form::Float => f64::from(self.number(operand, what)? as f32).into(),
            Form::Whole => match self.whole(operand, what)? {
                number @ 0.0..=4_294_967_295.0 => (number as u32).into(),
                number if number < 0.0 => {
                    return self
                        .refuse(operand.span, format!("{what} cannot be negative, and is {}", number_text(number)));
                }
                number => {
                    return self
                        .refuse(operand.span, format!("{what} must fit 32 bits, and is {}", number_text(number)));
                }
            },
            Form::Flag => self.flag(operand, what)?.into(),
            Form::Text if self.units[0].layers.contains(word) && !matches!(operand.value, Value::Text(_)) => {
                word.into()
            }
            Form::Text => self.string(operand)?.text.as_str().into(),
            Form::Choice(variants) => self.variant(variants, operand, what)?,
            Form::Optional(_) if word == "none" => Json::Null,
            Form::Optional(inner) => self.field(*inner, operand, what)?,
            Form::Array(item, count) => match self.parts(operand).filter(|parts| parts.len() == count) {
                Some(parts) => self.each_field(*item, parts, operand.span, what)?,
                None => return self.mismatch(operand, &format!("{count} numbers in round brackets")),
            },
            Form::List(item) => match (&operand.value, self.parts(operand)) {
                (Value::List(_), Some(parts)) => self.each_field(*item, parts, operand.span, what)?,
                _ => return self.mismatch(operand, "a list in square brackets"),
            },
            Form::Named("GradientStop") => self.gradient_stop(operand, what)?,
            Form::Named(_) | Form::Map(_) => self.data(operand, what)?,
        })
    }

    fn each_field(&mut self, form: Form, parts: Vec<Value<'u>>, span: Span, what: &str) -> Outcome<Json> {
        parts.into_iter().map(|part| self.field(form, &part.at(span), what)).collect()
    }

    fn variant(&mut self, variants: &'static [Variant], operand: &Operand<'u>, what: &str) -> Outcome<Json> {
        let names: Vec<String> = variants.iter().map(|variant| snake_case(variant.name)).collect();
        let position = self.choice(operand, &names, what)?;
        match (&variants[position], &operand.value) {
            (Variant { name, fields: [], .. }, _) => Ok((*name).into()),
            (Variant { name, .. }, Value::Choice(choice)) if let ChoiceOrigin::Call(fields) = &choice.origin => {
                Ok(json!({*name: fields}))
            }
            (Variant { fields: [first, ..], .. }, _) => {
                let (name, field) = (&names[position], first.name);
                let error = self.error(operand.span, format!("`{name}` needs `{field}`"));
                self.fail(error.help(format!("write `{name}({field}: …)`")))
            }
        }
    }

    fn gradient_stop(&mut self, operand: &Operand<'u>, what: &str) -> Outcome<Json> {
        let Some([position, color]) = self.parts(operand).and_then(|parts| <[Value<'u>; 2]>::try_from(parts).ok())
        else {
            return self.mismatch(operand, "stops such as `(0.3, #aabbcc)`");
        };
        let position = self.field(Form::Float, &position.at(operand.span), what)?;
        let color = match self.constant(&color.at(operand.span), Accepts::Color, what)?.literal() {
            Some(Literal::Color(lanes)) => lanes,
            Some(Literal::Float(grey)) => [grey; 3],
            _ => return Err(Failed),
        };
        Ok(json!({"position": position, "color": color.map(f64::from)}))
    }

    /// A constant of a type that the language knows nothing of. The node judges whether it fits.
    fn data(&mut self, operand: &Operand<'u>, what: &str) -> Outcome<Json> {
        let (any, span) = (Form::Named(""), operand.span);
        match (&operand.value, self.parts(operand)) {
            (Value::Record(items), _) => {
                let members = items.names.iter().zip(&items.values);
                members.map(|(&name, value)| Ok((name, self.field(any, &value.clone().at(span), what)?))).collect()
            }
            (Value::Text(text), _) => Ok(text.text.as_str().into()),
            (_, Some(parts)) => self.each_field(any, parts, span, what),
            _ => self
                .number(operand, what)
                .map(|number| if number.fract() == 0.0 { (number as i64).into() } else { number.into() }),
        }
    }
}

fn read_node(kind: &Kind, fields: &Fields) -> Result<Node, serde_json::Error> {
    Node::deserialize(&Json::Object(Map::from_iter([(kind.info.name.to_owned(), Json::Object(fields.clone()))])))
}

/// About what copying a field costs, in steps.
fn size(field: &Json) -> usize {
    match field {
        Json::String(text) => text.len() / 16,
        Json::Array(items) => items.len() * STEPS_PER_ITEM,
        _ => 0,
    }
}
