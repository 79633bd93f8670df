//! Writes the function of each output, and the calls by which an input reads one.

use std::rc::Rc;
use std::sync::Arc;

use matbake_graph::{GraphError, printable};
use rustc_hash::FxHashSet;

use super::template::Expander;
use super::text::{self, Origin, Text};
use super::{Code, External, Need, Piece, deeper, variations};
use crate::network::{Feed, Kind, NodeId, Port, undefined};
use crate::read::{Field, Model, PortType, Template};

/// What `$uv` is in a function's body.
const UV: &str = "mb_uv";

/// A function from a coordinate to a value.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub piece: usize,
    takes_variations: bool,
}

/// What all the outputs of a node share.
pub(super) struct Instance {
    needs: Vec<Need>,
    /// Its own functions that take the variations.
    varied: FxHashSet<String>,
}

/// The arguments of a read of an input. A variation that is not given is handed on.
pub(super) struct Arguments {
    pub point: Text,
    pub seed: Option<Text>,
    pub controlled: Option<Text>,
}

fn glsl_type(lanes: usize) -> &'static str {
    ["float", "vec2", "vec3", "vec4"][lanes - 1]
}

impl Code<'_> {
    /// A function of a pass's coordinate that gives what `node` is fed, as this type.
    pub fn entry(&mut self, node: NodeId, feed: Feed, ty: PortType) -> Function {
        let (origin, mut needs) = (Origin::start_of(Field::Code), Vec::new());
        let arguments = Arguments { point: origin.text(UV), seed: None, controlled: None };
        let value = self.read(node, feed, Some(ty), arguments, origin, &mut needs);
        self.define(node, (ty, false), [Text::new(), value], origin, needs)
    }

    /// A function that gives the value of an iterate buffer's `iterations`.
    pub fn iterations(&mut self, node: NodeId, expression: &str) -> Result<Function, GraphError> {
        let template = Template { text: format!("float({expression}\n)"), field: Field::Iterations };
        let value = Expander::new(self, node).expand_template(&template, UV)?;
        Ok(self.define(
            node,
            (PortType::GREY, false),
            [Text::new(), value],
            Origin::start_of(template.field),
            Vec::new(),
        ))
    }

    fn define(
        &mut self,
        node: NodeId,
        (ty, takes_variations): (PortType, bool),
        [code, value]: [Text; 2],
        origin: Origin,
        needs: Vec<Need>,
    ) -> Function {
        let name = format!("mb_output{}", self.pieces.len());
        let hidden = if takes_variations { format!("{}, ", variations::PARAMETERS) } else { String::new() };
        let head = format!("{} {name}({hidden}{} {UV}) {{\n", glsl_type(ty.lanes), glsl_type(ty.coordinate));
        // A fault at the end of the code is found at the `return`, and one at the end of the value at the semicolon.
        let end =
            |text: &Text| text.iter().rfind(|cell| !cell.byte.is_ascii_whitespace()).map_or(origin, |cell| cell.origin);
        let is_closed =
            code.iter().rfind(|cell| !cell.byte.is_ascii_whitespace()).is_none_or(|cell| b";}".contains(&cell.byte));
        let (middle, tail) =
            (if is_closed { origin } else { end(&code) }.text("\nreturn "), end(&value).text(";\n}\n"));
        let piece = self.add_piece(node, &[origin.text(&head), code, middle, value, tail].concat(), needs);
        Function { name, piece, takes_variations }
    }

    /// The function of a shader's output.
    fn function(&mut self, port: Port, model: &Arc<Model>) -> Result<Function, GraphError> {
        if let Some(known) = self.functions.get(&port) {
            return known.clone();
        }
        let function = deeper(|| self.write_function(port, model));
        self.functions.insert(port, function.clone());
        function
    }

    fn write_function(&mut self, port: Port, model: &Arc<Model>) -> Result<Function, GraphError> {
        let Some(Some((_, expression))) = model.outputs.get(port.index) else { return Err(self.no_output(port)) };
        let (ty, instance) = (self.type_of(port), self.instance(port.node, model)?);
        let marked = |mark: &str| expression.text.contains(mark);
        let unmarked =
            Template { text: expression.text.replace("@NOCODE", "").replace("@KEEPTYPE", ""), ..*expression };
        let mut expander = Expander::new(self, port.node);
        let code = if marked("@NOCODE") { Text::new() } else { expander.expand_template(&model.code, UV)? };
        expander.keeps_type = kept_input(model, expression).is_some();
        let value = expander.expand_template(&unmarked, UV)?;
        let needs = [&instance.needs[..], &expander.needs].concat();

        let origin = Origin::start_of(expression.field);
        // The braces make what follows the inside of a function.
        let [code, value] = [code, value]
            .map(|text| variations::hand_on([origin.text("{"), text].concat(), &instance.varied).split_off(1));
        let takes_variations = variations::are_read(&code) || variations::are_read(&value);
        Ok(self.define(port.node, (ty, takes_variations), [code, value], origin, needs))
    }

    fn instance(&mut self, node: NodeId, model: &Arc<Model>) -> Result<Rc<Instance>, GraphError> {
        if let Some(known) = self.instances.get(&node) {
            return known.clone();
        }
        let instance = self.write_instance(node, model).map(Rc::new);
        self.instances.insert(node, instance.clone());
        instance
    }

    fn write_instance(&mut self, node: NodeId, model: &Arc<Model>) -> Result<Instance, GraphError> {
        let (loaded, mut needs) = (self.loaded, Vec::new());
        let included = model.includes.iter().filter_map(|type_name| loaded.included.get(type_name));
        for model in included.chain([model]).filter(|model| !model.global.trim().is_empty()) {
            let piece = *self.globals.entry(model.global.clone()).or_insert(self.pieces.len());
            if piece == self.pieces.len() {
                let text = model.global.clone();
                self.pieces.push(Piece { text, node, model: Some(model.clone()), origins: None, needs: Vec::new() });
            }
            needs.push(Need::Piece(piece));
        }
        let mut expander = Expander::new(self, node);
        // `$uv` means nothing here, but it is what a function's coordinate is called, by custom.
        let text = expander.expand_template(&model.instance, "uv")?;
        needs.extend(expander.needs);
        let varied = variations::readers(&text);
        if text.iter().any(|cell| !cell.byte.is_ascii_whitespace()) {
            needs = vec![Need::Piece(self.add_piece(node, &variations::hand_on(text, &varied), needs))];
        }
        Ok(Instance { needs, varied })
    }

    /// An expression for what `node` is fed, converted to the type that it wants. What cannot be read is refused later.
    pub(super) fn read(
        &mut self,
        node: NodeId,
        feed: Feed,
        wanted: Option<PortType>,
        arguments: Arguments,
        origin: Origin,
        needs: &mut Vec<Need>,
    ) -> Text {
        let Feed::From(port) = feed else {
            return origin.text(&format!("{}(0.0)", glsl_type(wanted.map_or(4, |ty| ty.lanes))));
        };
        let given = self.type_of(port);
        let wanted = wanted.unwrap_or(given);
        if (given, wanted.lanes, wanted.coordinate) == (PortType::RGBA, 1, 2)
            && let Some(mean) = self.picture(port, true, needs)
        {
            return [origin.text(&format!("{mean}(vec2(")), arguments.point, origin.text("))")].concat();
        }
        let converted = self.call(port, arguments, origin, needs).and_then(|call| {
            let [before, after] = conversion(given, wanted).ok_or_else(|| {
                let source = printable(&self.network.id(port.node));
                self.network
                    .error(node, format!("`{source}` gives it `{}`, where `{}` is needed", given.name, wanted.name))
            })?;
            Ok([origin.text(before), call, origin.text(after)].concat())
        });
        converted.unwrap_or_else(|error| {
            self.refusals.push(error);
            let refused = self.add_external(External::Refused(self.refusals.len() - 1));
            origin.text(&format!("{}({})", glsl_type(wanted.lanes), Self::name_of_external(refused)))
        })
    }

    fn call(
        &mut self,
        port: Port,
        arguments: Arguments,
        origin: Origin,
        needs: &mut Vec<Need>,
    ) -> Result<Text, GraphError> {
        let (network, Arguments { point, seed, controlled }) = (self.network, arguments);
        if let Some(picture) = self.picture(port, false, needs) {
            let tail = if self.type_of(port) == PortType::GREY { ")).r" } else { "))" };
            return Ok([origin.text(&format!("{picture}(vec2(")), point, origin.text(tail)].concat());
        }
        let function = match &network.nodes[port.node].kind {
            Kind::Shader(model) => self.function(port, model)?,
            Kind::Refused(reason) => return Err(network.error(port.node, format!("it cannot be baked: {reason}"))),
            Kind::Undefined(type_name) => return Err(network.error(port.node, undefined(type_name))),
            _ => return Err(self.no_output(port)),
        };
        needs.push(Need::Piece(function.piece));
        let mut call = origin.text(&format!("{}(", function.name));
        if function.takes_variations {
            for (given, own) in [(seed, variations::SEED), (controlled, variations::CONTROLLED)] {
                call.extend(given.unwrap_or_else(|| origin.text(own)).into_iter().chain(origin.text(", ")));
            }
        }
        // Where Material Maker pastes a coordinate into its source's text, it may have other lanes than the port's type.
        let fitted = ["vec2(", "vec3(", "mb_point("][self.type_of(port).coordinate - 2];
        Ok([call, origin.text(fitted), point, origin.text("))")].concat())
    }

    /// The name of the output of a buffer or an image, or of its mean.
    pub(super) fn picture(&mut self, port: Port, is_mean: bool, needs: &mut Vec<Need>) -> Option<String> {
        let port = match self.network.nodes[port.node].kind {
            Kind::Buffer { .. } | Kind::Image => Port { index: 0, ..port },
            Kind::IterateBuffer => port,
            _ => return None,
        };
        let external = *self.pictures.entry((port, is_mean)).or_insert(self.externals.len());
        if external == self.externals.len() {
            self.add_external(if is_mean { External::Mean(port) } else { External::Picture(port) });
        }
        needs.push(Need::Picture(port));
        Some(Self::name_of_external(external))
    }

    fn no_output(&self, port: Port) -> GraphError {
        self.network.error(port.node, format!("it has no output {}", port.index))
    }

    /// The type of what an input is fed. Zero is four lanes.
    pub fn type_fed(&mut self, feed: Feed) -> PortType {
        if let Feed::From(port) = feed { self.type_of(port) } else { PortType::RGBA }
    }

    fn type_of(&mut self, port: Port) -> PortType {
        if let Some(&known) = self.types.get(&port) {
            return known;
        }
        let ty = deeper(|| self.find_type(port));
        self.types.insert(port, ty);
        ty
    }

    fn find_type(&mut self, port: Port) -> PortType {
        let (network, node) = (self.network, port.node);
        let stored = |code: &mut Self, input: usize| match code.type_fed(network.feed(node, input)) {
            PortType::GREY => PortType::GREY,
            _ => PortType::RGBA,
        };
        match &network.nodes[node].kind {
            Kind::Shader(model) => {
                let Some(Some((declared, expression))) = model.outputs.get(port.index) else { return PortType::RGBA };
                match kept_input(model, expression).map(|input| network.feed(node, input)) {
                    Some(Feed::From(source)) => self.type_of(source),
                    _ => *declared,
                }
            }
            Kind::Buffer { .. } => stored(self, 0),
            Kind::IterateBuffer => {
                // The loop may only hand the buffer's own type back.
                let first = stored(self, 0);
                self.types.extend([0, 1].map(|index| (Port { node, index }, first)));
                let ty = if first == PortType::GREY { stored(self, 1) } else { first };
                self.types.extend([0, 1].map(|index| (Port { node, index }, ty)));
                ty
            }
            _ => PortType::RGBA,
        }
    }
}

/// The input whose type an output keeps: the expression is marked so, and is one read of that input.
fn kept_input(model: &Model, expression: &Template) -> Option<usize> {
    let unmarked = expression.text.contains("@KEEPTYPE").then(|| expression.text.replace("@KEEPTYPE", ""))?;
    let unmarked = text::string(&text::read(&Template { text: unmarked.replace("@NOCODE", ""), ..*expression }));
    let variable = unmarked.trim().strip_prefix('$')?;
    let (name, rest) = match variable.strip_prefix('(') {
        Some(bracketed) => bracketed.split_once(')')?,
        None => variable.split_at(variable.find(['(', '.'])?),
    };
    let mut depth = 0;
    let end = rest.bytes().position(|byte| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        byte == b')' && depth == 0
    });
    model.input(name.trim()).filter(|_| end == Some(rest.len().saturating_sub(1)))
}

/// What goes before a value, and after it, to give it another type. A field of distances is taken as a grey, and the
/// data of a fill as a colour, since buffers hold them so.
fn conversion(given: PortType, wanted: PortType) -> Option<[&'static str; 2]> {
    (given.coordinate == wanted.coordinate).then_some(match (given.lanes, wanted.lanes) {
        (1, 2) => ["vec2(", ", 0.0)"],
        (1, 3) => ["vec3(", ")"],
        (1, 4) => ["vec4(vec3(", "), 1.0)"],
        (2, 1) => ["", ".x"],
        (3 | 4, 1) => ["(dot(", ".rgb, vec3(1.0)) / 3.0)"],
        (3, 4) => ["vec4(", ", 1.0)"],
        (4, 3) => ["", ".rgb"],
        _ => ["", ""],
    })
}
