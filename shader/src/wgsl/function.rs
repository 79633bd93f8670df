//! Prints a fragment's expression as the function `ashlar_surface`.
//!
//! Each value becomes one `let`, named by its number, and constants are printed in place as exact
//! hexadecimal floats. An op becomes WGSL's built-in where that has the same meaning for every operand,
//! and otherwise a call of one of the [`helpers`](super::helpers).

use std::collections::{BTreeMap, BTreeSet};

use matbake_bake::BakeError;
use matbake_graph::Tiling;
use matbake_graph::live::RUNTIME_INPUTS;
use matbake_ir::expr::{Expr, Prim, Shape};
use matbake_ir::{RoutineId, TableId, Value, domain};
use rustc_hash::FxHashSet;

use super::helpers::{Helper, type_name};
use super::{UniformLayout, routine};
use crate::partition::{Partition, of_channel_id};
use crate::replay::{is_literal, reached};

const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// How textures are read: a WGSL function, and what follows its first three arguments.
pub(super) struct Sampling<'a> {
    pub function: &'a str,
    pub more_arguments: &'a str,
}

pub(super) struct Function {
    /// The function, after the tables, helpers and struct that it needs.
    pub text: String,
    /// The images that it reads.
    pub images: BTreeSet<usize>,
}

struct Printer<'a> {
    partition: &'a Partition,
    expr: &'a Expr,
    uniforms: &'a UniformLayout,
    sampling: &'a Sampling<'a>,
    /// The tables and helper functions that the body uses, by name.
    declarations: BTreeMap<String, String>,
    /// Each image that has been read, and where.
    reads: FxHashSet<(usize, Value)>,
    /// The images that routines read.
    loads: BTreeSet<usize>,
    body: String,
}

/// The function that gives these ports of the partition's fragment.
pub(super) fn print(
    partition: &Partition,
    ports: &[(&str, Value)],
    uniforms: &UniformLayout,
    sampling: &Sampling<'_>,
) -> Result<Function, BakeError> {
    let (declarations, reads, loads, body) = Default::default();
    let expr = &partition.fragment;
    let mut printer = Printer { partition, expr, uniforms, sampling, declarations, reads, loads, body };
    let roots: Vec<Value> = ports.iter().map(|&(_, root)| root).collect();
    let needed = reached(expr, &roots, |_| false);
    // A tuple is written out where it is passed.
    let has_a_name = |value: Value| !is_literal(expr, value) && expr.op(value).0 != Prim::Tuple;
    for value in expr.values().filter(|&value| needed[value.index()] && has_a_name(value)) {
        let op = printer.op(value)?;
        printer.body += &format!("    let {value} = {op};\n");
    }

    let members: String =
        ports.iter().map(|&(port, root)| format!("    {port}: {},\n", type_name(expr.shape(root)))).collect();
    let inputs = RUNTIME_INPUTS.map(|(name, shape)| format!("{name}: {}", type_name(shape))).join(", ");
    let results: Vec<String> = roots.iter().map(|&root| printer.name(root)).collect();
    let mut text: String = printer.declarations.into_values().map(|declaration| declaration + "\n").collect();
    text += &format!("struct AshlarSurface {{\n{members}}}\n\n");
    text += &format!("fn ashlar_surface(uv: vec2<f32>, {inputs}) -> AshlarSurface {{\n{}", printer.body);
    text += &format!("    return AshlarSurface({});\n}}\n", results.join(", "));
    Ok(Function { text, images: printer.reads.into_iter().map(|(image, _)| image).chain(printer.loads).collect() })
}

impl Printer<'_> {
    /// How the body refers to a value: by its literal if it is constant, and otherwise by its variable.
    fn name(&self, value: Value) -> String {
        match self.expr.op(value) {
            (Prim::Const(bits), _) => matbake_gpu::hex_float(bits),
            (_, lanes) if is_literal(self.expr, value) => {
                self.call(type_name(self.expr.shape(value)), lanes, Shape::Float)
            }
            _ => value.to_string(),
        }
    }

    /// The value's name, made into a vector of `shape` if it is a float and `shape` is wider.
    fn widened(&self, value: Value, shape: Shape) -> String {
        let name = self.name(value);
        if self.expr.shape(value).lanes() < shape.lanes() { format!("{}({name})", type_name(shape)) } else { name }
    }

    fn call(&self, function: &str, operands: &[Value], shape: Shape) -> String {
        let operands: Vec<String> = operands.iter().map(|&operand| self.widened(operand, shape)).collect();
        format!("{function}({})", operands.join(", "))
    }

    fn declare(&mut self, helper: Helper, shape: Shape) -> String {
        self.declarations.entry(helper.name(shape)).or_insert_with(|| helper.text(shape));
        helper.name(shape)
    }

    fn helper(&mut self, helper: Helper, operands: &[Value], shape: Shape) -> String {
        let name = self.declare(helper, shape);
        self.call(&name, operands, shape)
    }

    /// The WGSL expression for a value, on the names of its operands.
    fn op(&mut self, value: Value) -> Result<String, BakeError> {
        let ((prim, operands), shape) = (self.expr.op(value), self.expr.shape(value));
        let widest = operands.iter().map(|&operand| self.expr.shape(operand)).max_by_key(|shape| shape.lanes());
        let widest = widest.unwrap_or(shape);
        let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map(|&of| self.widened(of, widest)).unwrap_or_default());
        let number = |x: f32| match shape {
            Shape::Float => format!("{x:?}"),
            _ => format!("{}({x:?})", type_name(shape)),
        };
        Ok(match prim {
            // Past an edge that does not tile, what is computed must be drawn out as the images are.
            Prim::Uv => match self.partition.tiling() {
                Tiling::Both => "uv".into(),
                Tiling::U => "vec2(uv.x, saturate(uv.y))".into(),
                Tiling::V => "vec2(saturate(uv.x), uv.y)".into(),
                Tiling::None => "saturate(uv)".into(),
            },
            Prim::Input(number, _) => match (number as usize).checked_sub(RUNTIME_INPUTS.len()) {
                Some(param) => format!("ashlar.{}", self.uniforms.params[param].member),
                None => RUNTIME_INPUTS[number as usize].0.into(),
            },
            Prim::Add => format!("{a} + {b}"),
            Prim::Sub => format!("{a} - {b}"),
            Prim::Mul => format!("{a} * {b}"),
            // A constant divisor other than 0 needs no guard.
            Prim::Div if matches!(self.expr.op(operands[1]).0, Prim::Const(1..)) => format!("{a} / {b}"),
            Prim::Div => self.helper(Helper::Divide, operands, shape),
            Prim::Floor if let (Prim::Div, parts) = self.expr.op(operands[0]) => {
                self.helper(Helper::FloorDivide, parts, shape)
            }
            Prim::Min | Prim::Max | Prim::Abs | Prim::Floor | Prim::Sin | Prim::Cos | Prim::Step | Prim::Length => {
                self.call(prim.name(), operands, widest)
            }
            Prim::Fract => format!("min(fract({a}), {})", number(1f32.next_down())),
            Prim::Sqrt => format!("sqrt(max({a}, {}))", number(0.0)),
            Prim::Exp2 => format!("exp2(min({a}, {}))", number(domain::LARGEST.log2())),
            Prim::Log2 => format!("log2(max({a}, {}))", number(domain::FLUSH_BELOW)),
            // WGSL promises its accuracy only from −π to π.
            Prim::SinTurns => format!("sin(({a} - round({a})) * 6.2831855)"),
            Prim::CosTurns => format!("cos(({a} - round({a})) * 6.2831855)"),
            Prim::Pow => self.helper(Helper::Pow, operands, shape),
            Prim::Atan2 => self.helper(Helper::Atan2, operands, shape),
            Prim::Srgb => self.helper(Helper::Srgb, operands, shape),
            Prim::Smoothstep => self.helper(Helper::Smoothstep, operands, shape),
            Prim::Normalize => self.helper(Helper::Normalize, operands, shape),
            Prim::Mix => format!("{a} + ({b} - {a}) * {c}"),
            // The built-in may give anything when its bounds cross.
            Prim::Clamp => format!("min(max({a}, {b}), {c})"),
            Prim::Select => format!("select({c}, {b}, {} >= 0.5)", self.name(operands[0])),
            Prim::Dot if widest == Shape::Float => format!("{a} * {b}"),
            Prim::Dot => format!("dot({a}, {b})"),
            Prim::Vec2 | Prim::Vec3 => self.call(type_name(shape), operands, Shape::Float),
            Prim::Lane(_) if widest == Shape::Float => a,
            Prim::Lane(lane) if usize::from(lane) < widest.lanes() => format!("{a}.{}", LANES[usize::from(lane)]),
            Prim::Lane(_) => "0.0f".into(),
            Prim::Hash(seed) => {
                let [point, period] =
                    [a, b].map(|of| if widest == Shape::Vec2 { format!("vec3({of}, 0.0)") } else { of });
                format!("{}({point}, {period}, {seed}u)", self.declare(Helper::Hash, Shape::Vec3))
            }
            Prim::Sample(channel, _) => {
                let (image, channel) = of_channel_id(channel);
                format!("{}.{}", self.texel(image, operands[0]), LANES[channel])
            }
            Prim::Lookup(table) => self.each_lane(operands[0], |printer, index| printer.lookup(table, index)),
            Prim::Rank(table) => self.each_lane(operands[0], |printer, x| format!("{}({x})", printer.ranking(table))),
            Prim::Call(id) if routine::is_printable(self.expr.routine(id)) => self.routine_call(id, operands[0]),
            Prim::Part(number) => format!("{}[{number}]", operands[0]),
            _ => return Err(BakeError::Internal(format!("a shader cannot compute `{}`", prim.name()))),
        })
    }

    fn routine_call(&mut self, id: RoutineId, tuple: Value) -> String {
        let (name, routine) = (format!("ashlar_routine_{}", id.0), self.expr.routine(id));
        self.declarations.entry(name.clone()).or_insert_with(|| routine::print(&name, routine));
        self.loads.extend(routine.planes().iter().map(|&channel| of_channel_id(channel).0));
        let (mut arguments, mut pending) = (Vec::new(), vec![tuple]);
        while let Some(value) = pending.pop() {
            match (self.expr.op(value), self.expr.shape(value)) {
                ((Prim::Tuple, parts), _) => pending.extend(parts.iter().rev()),
                ((Prim::Call(id), _), _) => {
                    arguments.extend((0..self.expr.routine(id).results()).map(|at| format!("{value}[{at}]")))
                }
                (_, Shape::Float) => arguments.push(self.name(value)),
                (_, shape) => {
                    arguments.extend(LANES[..shape.lanes()].iter().map(|lane| format!("{}.{lane}", self.name(value))))
                }
            }
        }
        arguments.resize(routine.arguments().max(1), "0.0f".to_owned());
        format!("{name}(array<f32, {}>({}))", arguments.len(), arguments.join(", "))
    }

    fn each_lane(&mut self, operand: Value, mut op: impl FnMut(&mut Self, &str) -> String) -> String {
        let (name, shape) = (self.name(operand), self.expr.shape(operand));
        if shape == Shape::Float {
            return op(self, &name);
        }
        let lanes: Vec<String> =
            LANES[..shape.lanes()].iter().map(|lane| op(self, &format!("{name}.{lane}"))).collect();
        format!("{}({})", type_name(shape), lanes.join(", "))
    }

    /// The name of an image's texel at a point. It is read once for all its channels.
    fn texel(&mut self, image: usize, point: Value) -> String {
        let name = format!("texel{image}_{point}");
        if self.reads.insert((image, point)) {
            let unwrapped = match self.expr.op(point) {
                // The sampler repeats anyway, and a jump in the coordinate would draw a line of the last mip.
                (Prim::Fract, &[inner]) if self.partition.images()[image].tiling.is_both() => inner,
                _ => point,
            };
            let (Sampling { function, more_arguments: more }, at) = (self.sampling, self.name(unwrapped));
            self.body +=
                &format!("    let {name} = {function}(ashlar_texture_{image}, ashlar_sampler_{image}, {at}{more});\n");
        }
        name
    }

    fn lookup(&mut self, table: TableId, index: &str) -> String {
        let (name, entries) = (format!("ashlar_table_{}", table.0), self.expr.table(table));
        let last = entries.len() - 1;
        self.declarations.entry(name.clone()).or_insert_with(|| array(&name, &Vec::from_iter(entries)));
        format!("{name}[u32(clamp({index}, 0.0, {last}.0))]")
    }

    /// The name of the function that ranks a float among a table's entries.
    fn ranking(&mut self, table: TableId) -> String {
        let (name, entries) = (format!("ashlar_rank_{}", table.0), self.expr.table(table));
        self.declarations.entry(name.clone()).or_insert_with(|| binary_search(&name, entries.collect()));
        name
    }
}

/// A function that counts the `entries` below its argument, with no branch, and its table.
fn binary_search(name: &str, mut entries: Vec<f32>) -> String {
    entries.sort_unstable_by(f32::total_cmp);
    // Padding lets every probe land in the table.
    entries.resize((entries.len() + 1).next_power_of_two() - 1, domain::LARGEST);
    let probe = |power: u32| {
        let stride = 1 << power;
        format!("    below += select(0u, {stride}u, {name}_entries[below + {}u] < x);\n", stride - 1)
    };
    let probes: String = (0..=entries.len().ilog2()).rev().map(probe).collect();
    let table = array(&format!("{name}_entries"), &entries);
    format!("{table}\nfn {name}(x: f32) -> f32 {{\n    var below = 0u;\n{probes}    return f32(below);\n}}\n")
}

fn array(name: &str, entries: &[f32]) -> String {
    let literals: Vec<String> = entries.iter().map(|entry| matbake_gpu::hex_float(entry.to_bits())).collect();
    format!("var<private> {name} = array<f32, {}>({});\n", entries.len(), literals.join(", "))
}
