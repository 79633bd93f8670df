//! The body of one stage's entry point.

use matbake_ir::{Guards, Kernel, LoopSpan, Op, Type, Value, domain};
use rustc_hash::FxHashSet;

use super::alu::{Expressions, clamped, flushed, literal, result_guards};
use super::library::{Declaration, Function};
use super::{Binding, FIRST_BINDING, Shader};
use crate::plan::{DispatchPlan, Item, PassPlan, Repeat, Source, loop_of};

pub(super) fn print(plan: &DispatchPlan, pass: usize, number: usize) -> Shader {
    let (kernel, stage) = (&plan.program.kernels()[pass], &plan.passes[pass].stages[number]);
    let mut printer = Printer {
        plan,
        kernel,
        pass: &plan.passes[pass],
        gathers: stage.gathers,
        expressions: Expressions::default(),
        bindings: Vec::new(),
        in_scope: FxHashSet::default(),
        body: String::new(),
        depth: 1,
    };
    printer.line("let lane = id.x;");
    printer.line("if lane >= tile.count { return; }");
    printer.line("let texel = tile.first + lane;");
    printer.line(&format!("let x = texel % {}u;", kernel.size.width));
    printer.line(&format!("let y = texel / {}u;", kernel.size.width));
    printer.enter(&Vec::from_iter(plan.passes[pass].repeats_around(number)));
    stage.items.iter().for_each(|&item| printer.item(item));
    if printer.depth > 1 {
        printer.close_block();
    }
    Shader { declarations: printer.expressions.declarations, body: printer.body, bindings: printer.bindings }
}

struct Printer<'a> {
    plan: &'a DispatchPlan,
    kernel: &'a Kernel,
    pass: &'a PassPlan,
    gathers: bool,
    expressions: Expressions,
    bindings: Vec<Binding>,
    in_scope: FxHashSet<Value>,
    body: String,
    depth: usize,
}

impl Printer<'_> {
    /// Gives each of the repeats around the stage its counter, and ends the invocation unless it is active in them all.
    fn enter(&mut self, repeats: &[&Repeat]) {
        let mut weight: u32 = repeats.iter().rev().skip(1).map(|outer| outer.rounds).product();
        for (depth, &&Repeat { counter, active, rounds, rounds_per_dispatch, .. }) in repeats.iter().enumerate() {
            if depth + 1 < repeats.len() {
                weight /= rounds;
                self.define(counter, &format!("tile.outer_rounds / {weight}u % {rounds}u"));
            } else if rounds_per_dispatch == 1 {
                self.define(counter, "tile.first_round");
            } else {
                self.open_loop(counter, "tile.first_round", "tile.end_round");
            }
            if let Some(number) = active.and_then(|active| self.pass.slots.get(active)) {
                self.line(&format!("if {} == 0u {{ return; }}", slot(number)));
            }
        }
    }

    fn item(&mut self, item: Item) {
        for input in self.pass.liveness.inputs(self.kernel, item) {
            self.import(input);
        }
        match item {
            Item::Step(value) => {
                self.step(value);
                self.export(value, value);
            }
            Item::Loop(counter) => self.whole_loop(loop_of(self.kernel, counter)),
            Item::SetCarry { carry, from } => self.export(carry, from),
            Item::Result { next, carry } => self.result(next, carry),
            Item::RaiseFlag => {
                self.bind(Binding::Flag);
                // The test spares all but the first few texels a write to one and the same word.
                self.line("if atomicLoad(&flag) != tile.poll { atomicStore(&flag, tile.poll); }");
            }
            Item::Plane { plane, value } => {
                let binding = self.bind(Binding::Write(plane));
                let (bits, in_page) = (self.stored_bits(value), self.plan.layout.page_words - 1);
                self.line(&format!("target{binding}[texel & {in_page:#x}u] = {bits};"));
            }
            Item::Output { number, value } => {
                let bits = self.stored_bits(value);
                self.line(&format!("{} = {bits};", slot(number)));
            }
        }
    }

    fn step(&mut self, value: Value) {
        let step = self.kernel.step(value);
        let args: Vec<String> = step.args().iter().map(|&arg| self.operand(arg)).collect();
        let expression = match (step.op(), self.plan.layout.source_of(step.op())) {
            (op, Some(source)) => {
                let index = self.index(op, &args);
                from_raw_bits(step.ty, &self.read(source, &index))
            }
            (Op::Alu(alu), _) => {
                let result = self.expressions.alu(alu, step.guards, &args, self.kernel.step(step.args()[0]).range);
                self.guarded(value, result, result_guards(alu, step.guards))
            }
            (Op::Next, _) => args[1].clone(),
            (op, _) => unreachable!("the planner makes no step of `{}`", op.name()),
        };
        self.define(value, &expression);
    }

    fn guarded(&mut self, value: Value, mut result: String, guards: Guards) -> String {
        if guards.flush {
            let name = format!("{value}_rounded");
            self.line(&format!("let {name} = {result};"));
            result = flushed(&name);
        }
        if guards.clamp { clamped(&result) } else { result }
    }

    fn whole_loop(&mut self, span: &LoopSpan) {
        let (kernel, liveness) = (self.kernel, &self.pass.liveness);
        for carry in liveness.computed(span.carries.clone()) {
            self.line(&format!("var {carry} = {};", self.operand(kernel.step(carry).args()[1])));
        }
        // Each texel leaves by itself, since the rounds that it skips would change none of its carries.
        if span.rounds > 1 {
            self.open_loop(span.counter, "0u", &literal(Type::U32, span.rounds));
            if let Some(active) = span.active {
                self.line(&format!("if !{active} {{ break; }}"));
            }
        } else {
            self.open_block(&span.active.map_or(String::new(), |active| format!("if {active} ")));
            self.line(&format!("var {} = 0u;", span.counter));
        }
        for item in liveness.items(span.body.start..span.nexts.end, &span.inner) {
            match item {
                Item::Loop(counter) => self.whole_loop(loop_of(kernel, counter)),
                Item::Step(value) => self.step(value),
                _ => unreachable!("a loop stores nothing"),
            }
        }
        let nexts = || liveness.computed(span.nexts.clone()).map(|next| (next, kernel.step(next).args()[0]));
        nexts().for_each(|(next, carry)| self.line(&format!("{carry} = {next};")));
        self.close_block();
        nexts().for_each(|(next, carry)| self.result(next, carry));
    }

    fn result(&mut self, next: Value, carry: Value) {
        self.define(next, &carry.to_string());
        self.export(next, next);
    }

    /// The position in its source of the word that `op` reads.
    fn index(&mut self, op: Op, args: &[String]) -> String {
        let program = &self.plan.program;
        match op {
            Op::Lookup(table) => {
                let last = program.tables()[table.index()].entries.len() - 1;
                format!("{}u + min({}, {last}u)", self.plan.layout.table(table).offset, args[0])
            }
            Op::Load(plane) => {
                let (size, x, y) = (program.planes()[plane.index()].size, &args[0], &args[1]);
                format!("min({y}, {}u) * {}u + min({x}, {}u)", size.height - 1, size.width, size.width - 1)
            }
            _ => {
                let size = self.kernel.size;
                let x = self.moved("x", &args[0], size.width);
                format!("{} * {}u + {x}", self.moved("y", &args[1], size.height), size.width)
            }
        }
    }

    fn moved(&mut self, coordinate: &str, offset: &str, side: u32) -> String {
        match offset {
            "0u" => coordinate.into(),
            _ => self.expressions.call(Function::Wrapped, &format!("{coordinate}, {offset}, {side}u")),
        }
    }

    fn read(&mut self, source: Source, index: &str) -> String {
        let (page_words, pages) = (self.plan.layout.page_words, self.plan.layout.pages(source));
        if self.gathers {
            self.line(&format!("let index = {index};"));
            self.line(&format!("if (index >> {}u) != tile.page {{ return; }}", page_words.ilog2()));
            return format!("source{}[index & {:#x}u]", self.bind(Binding::Gather(source)), page_words - 1);
        }
        let bound = self.bindings.iter().position(|binding| matches!(binding, Binding::Read(of, _) if *of == source));
        let first = FIRST_BINDING + bound.unwrap_or(self.bindings.len()) as u32;
        if bound.is_none() {
            for page in 0..pages {
                self.bind(Binding::Read(source, page));
            }
        }
        if pages == 1 {
            return format!("source{first}[{index}]");
        }
        let last = first + pages as u32 - 1;
        self.expressions.declarations.insert(Declaration::PagedRead { first, last, page_words });
        format!("read{first}_to_{last}({index})")
    }

    fn bind(&mut self, binding: Binding) -> u32 {
        let number = FIRST_BINDING + self.bindings.len() as u32;
        self.bindings.push(binding);
        self.expressions.declarations.insert(match binding {
            Binding::Read(..) | Binding::Gather(_) => Declaration::Source(number),
            Binding::Write(_) => Declaration::Target(number),
            Binding::Flag => Declaration::Flag,
        });
        number
    }

    /// Fetches a value from its slot, if an earlier stage left it there.
    fn import(&mut self, value: Value) {
        if let Some(number) = self.pass.slots.get(value).filter(|_| !self.in_scope.contains(&value)) {
            self.define(value, &from_raw_bits(self.kernel.step(value).ty, &slot(number)));
        }
    }

    /// Leaves `value` in the slot of `owner`, if it has one. A flush here would change bits.
    fn export(&mut self, owner: Value, value: Value) {
        if let Some(number) = self.pass.slots.get(owner) {
            self.line(&format!("{} = {};", slot(number), self.raw_bits(value)));
        }
    }

    fn operand(&self, value: Value) -> String {
        let step = self.kernel.step(value);
        match (step.constant, step.op()) {
            (Some(bits), _) => literal(step.ty, bits),
            (_, Op::X) => "x".into(),
            (_, Op::Y) => "y".into(),
            _ => value.to_string(),
        }
    }

    fn raw_bits(&self, value: Value) -> String {
        match (self.kernel.step(value).constant, self.kernel.step(value).ty) {
            (Some(bits), _) => literal(Type::U32, bits),
            (_, Type::F32) => format!("bitcast<u32>({value})"),
            (_, Type::Mask) => format!("u32({value})"),
            (_, Type::U32) => self.operand(value),
        }
    }

    fn stored_bits(&mut self, value: Value) -> String {
        match (self.kernel.step(value).constant, self.kernel.step(value).ty) {
            (Some(bits), Type::F32) => literal(Type::U32, domain::stored_bits(f32::from_bits(bits))),
            (None, Type::F32) => self.expressions.call(Function::StoredBits, &value.to_string()),
            _ => self.raw_bits(value),
        }
    }

    fn define(&mut self, value: Value, expression: &str) {
        self.in_scope.insert(value);
        self.line(&format!("let {value} = {expression};"));
    }

    fn open_loop(&mut self, counter: Value, first: &str, end: &str) {
        self.open_block(&format!("for (var {counter} = {first}; {counter} < {end}; {counter}++) "));
    }

    fn open_block(&mut self, head: &str) {
        self.line(&format!("{head}{{"));
        self.depth += 1;
    }

    fn close_block(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn line(&mut self, text: &str) {
        self.body.extend(std::iter::repeat_n("    ", self.depth).chain([text, "\n"]));
    }
}

fn slot(number: u32) -> String {
    format!("scratch[{number}u * tile.count + lane]")
}

fn from_raw_bits(ty: Type, bits: &str) -> String {
    match ty {
        Type::F32 => format!("bitcast<f32>({bits})"),
        Type::U32 => bits.into(),
        Type::Mask => format!("{bits} != 0u"),
    }
}
