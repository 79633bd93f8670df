//! The node that runs GLSL. Its code becomes a [`Routine`](matbake_ir::build::Routine), whose arguments are the coordinate and
//! the inputs, so a resampler moves it as it does any other node.

mod inputs;

use std::collections::BTreeMap;

use matbake_glsl::{Declared, Options, Parser, Place, Unit};
use matbake_ir::Size;
use matbake_ir::expr::{Prim, Term};

use self::inputs::{Compiled, Source, Surroundings};
use crate::error::{GraphWarning, printable};
use crate::material::context::Context;
use crate::material::kind::{Accepts, Fault, Kind, Wiring};
use crate::material::macros::{choices, node_with_inputs};
use crate::material::reading::unique_keys;
use crate::material::{Input, Signal, Value, ValueType};
use crate::text::whole;

const MAIN: &str = "main";

/// The most inputs of one node.
const MAX_INPUTS: usize = 256;

/// What a loop may unroll to in a live shader, which has nothing to gain from hoisting, and is slow to compile.
const UNROLLED_OPS_IN_A_SHADER: usize = 500;

choices! {
    /// Which part of the result of a [`Glsl`] node's `main`.
    GlslOutput {
        /// All of a `float`, a `vec2` or a `vec3`, and the colour of a `vec4`.
        Value,
        /// The alpha of a `vec4`.
        A,
    }
}

node_with_inputs! {
    /// The result of a GLSL function `main`, which returns a `float`, a `vec2`, a `vec3` or a `vec4`.
    ///
    /// Nothing proves that it tiles, so a bake looks at its edges. [GLSL](glsl.md) says what the code may hold.
    Glsl {
        /// Declarations in GLSL 4.50, with `main()` or `main(vec2 uv)` among them.
        code: String,
        /// Signals that the code reads by their names. One that it declares as a `uniform sampler2D` can be read anywhere.
        #[serde(deserialize_with = "unique_keys")]
        inputs: BTreeMap<String, Input>,
        /// What the code reads as the `int` `seed`, once the bake's seed is added.
        #[serde(deserialize_with = "whole")]
        seed: u32,
        /// Which part of the result.
        output: GlslOutput,
    }
}

impl Glsl {
    /// The result of this code.
    pub fn new(code: impl Into<String>) -> Self {
        Self { code: code.into(), ..Self::default() }
    }

    /// Wires an input.
    #[must_use]
    pub fn input(mut self, name: impl Into<String>, input: impl Into<Input>) -> Self {
        self.inputs.insert(name.into(), input.into());
        self
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Chooses the part of the result.
    #[must_use]
    pub fn output(self, output: GlslOutput) -> Self {
        Self { output, ..self }
    }

    fn unit(&self) -> Result<Unit, Fault> {
        let mut unit = Unit::default();
        unit.add(&mut Parser::default(), "code", &self.code).map_err(in_code)?;
        Ok(unit)
    }

    fn value_type(&self, unit: &Unit) -> Result<ValueType, Fault> {
        match (unit.float_function(MAIN), self.output) {
            (Some((4, _)), GlslOutput::A) | (Some((1, _)), GlslOutput::Value) => Ok(ValueType::Float),
            (Some((2, _)), GlslOutput::Value) => Ok(ValueType::Vec2),
            (Some(_), GlslOutput::Value) => Ok(ValueType::Color),
            (Some(_), _) => Err(Fault::field("output", "only a `main` that returns a `vec4` has an alpha")),
            (None, _) => {
                let reason = "it needs one function `main`, which returns a `float`, a `vec2`, a `vec3` or a `vec4`, \
                              as in `float main(vec2 uv) { return uv.x; }`";
                Err(Fault::field("code", reason))
            }
        }
    }

    /// Compiles the code for inputs of these types, some of which have known values, and gives the work that this took in ops.
    pub(in crate::material) fn try_out(&self, inputs: &[(ValueType, Option<Value>)]) -> Result<usize, Fault> {
        let (unit, size) = (self.unit()?, Size::new(1024, 1024));
        let source = |(name, (value_type, known)): (&String, &(ValueType, Option<Value>))| match known {
            _ if is_sampler(&unit, name) => Source::Plane { position: 0, lanes: value_type.shape().lanes() },
            Some(known) => Source::Constant(known.lanes().to_vec()),
            None => Source::Varying(value_type.shape().lanes()),
        };
        let sources = Vec::from_iter(self.inputs.keys().zip(inputs).map(|input| (input.0.as_str(), source(input))));
        let surroundings = Surroundings { size, wraps: [true; 2], seed: self.seed, options: Options::default() };
        Ok(inputs::compile(&unit, &sources, &surroundings)?.work)
    }
}

fn is_sampler(unit: &Unit, name: &str) -> bool {
    unit.global(name) == Some(Declared::Sampler)
}

/// A fault's path ends in its line and column within the code, as in `code[3:14]`.
fn at_place(place: &Place, reason: String) -> Fault {
    Fault::field(&format!("code[{}:{}]", place.line, place.column), reason)
}

fn in_code(error: matbake_glsl::Error) -> Fault {
    at_place(&error.place, error.message)
}

impl Wiring for Glsl {
    fn ports(&self) -> Vec<(&str, Accepts, &Input)> {
        let accepts = |name: &str| if name == inputs::UV { Accepts::Vec2 } else { Accepts::Any };
        self.inputs.iter().map(|(name, input)| (name.as_str(), accepts(name), input)).collect()
    }

    fn ports_mut(&mut self) -> Vec<(&str, &mut Input)> {
        self.inputs.iter_mut().map(|(name, input)| (name.as_str(), input)).collect()
    }

    fn check_fields(&self) -> Vec<Fault> {
        let names = self.inputs.keys().filter(|name| !matbake_glsl::is_name(name));
        let names = names.map(|name| Fault::port(name, format!("`{}` cannot be a name in GLSL", printable(name))));
        let count =
            Fault::unless(self.inputs.len() <= MAX_INPUTS, "inputs", format!("there may be at most {MAX_INPUTS}"));
        count.err().into_iter().chain(names).collect()
    }
}

impl Kind for Glsl {
    fn check(&self) -> Result<(), Fault> {
        let unit = self.unit()?;
        if let Some(name) = self.inputs.keys().find(|name| unit.global(name) == Some(Declared::Variable)) {
            let reason = format!("the code has a `{name}` of its own; declare that as a `uniform`, or not at all");
            return Err(Fault::port(name, reason));
        }
        self.value_type(&unit).map(drop)
    }

    fn infer(&self, inputs: &[Signal]) -> Result<Signal, Fault> {
        Ok(Signal::joining(self.value_type(&self.unit()?)?, inputs))
    }

    fn lower<'b>(&self, cx: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        let (unit, builder) = (self.unit()?, cx.builder());
        let (mut sources, mut varying) = (Vec::new(), vec![cx.uv()]);
        for (name, &term) in self.inputs.keys().zip(cx.inputs) {
            let lanes = term.shape().lanes();
            let source = match term.constant() {
                _ if is_sampler(&unit, name) => Source::Plane { position: cx.plane(term), lanes },
                Some(constant) => Source::Constant(constant.to_array()[..lanes].to_vec()),
                None => {
                    varying.push(term);
                    Source::Varying(lanes)
                }
            };
            sources.push((name.as_str(), source));
        }
        let mut options = Options::default();
        if cx.is_live() && reads_runtime_input(&varying) {
            (options.unrolled_ops, options.unrolled_ops_with_exits) =
                (UNROLLED_OPS_IN_A_SHADER, UNROLLED_OPS_IN_A_SHADER);
        }
        let surroundings =
            Surroundings { size: cx.shared.size, wraps: cx.tiling().axes(), seed: cx.seed(self.seed), options };
        let compiled = inputs::compile(&unit, &sources, &surroundings)?;
        builder.charge(compiled.work);
        watch_loops(cx, &compiled);

        let results = builder.call(&compiled.routine, &compiled.arguments(&varying, cx.shared.size));
        Ok(match (self.value_type(&unit)?, self.output) {
            (ValueType::Vec2, _) => builder.vec2(results[0], results[1]),
            (ValueType::Color, _) => builder.vec3(results[0], results[1], results[2]),
            (_, GlslOutput::A) => results[3],
            _ => results[0],
        })
    }
}

fn reads_runtime_input(terms: &[Term<'_>]) -> bool {
    let expr = terms[0].builder().finish(terms);
    expr.is_ok_and(|expr| expr.values().any(|value| matches!(expr.op(value).0, Prim::Input(..))))
}

/// A bake fails where a loop that has no proved bound is cut short. A shader cannot, so it is warned of.
fn watch_loops(cx: &mut Context<'_, '_>, compiled: &Compiled) {
    let (path, is_live) = (cx.usage().path, cx.is_live());
    let outcome = if is_live { "so a live material stops it" } else { "and at some texel it had not ended" };
    let errors = compiled.unbounded.iter().map(|(place, rounds)| {
        let advice = "give it a bound that is a constant, as in `i < n && i < 8000`";
        at_place(place, format!("this loop has no known bound, {outcome} after {rounds} rounds; {advice}")).at(&path)
    });
    if is_live {
        cx.shared.warnings.extend(errors.map(|error| GraphWarning::new(error.path, error.reason)));
    } else {
        cx.shared.planes.check_calls(&compiled.routine, errors.collect());
    }
}
