//! Random control flow. With constant arguments the compiler takes one path and merges nothing, so that is the reference.

use fastrand::Rng;

use crate::harness::{pairs, results};

struct Writer {
    random: Rng,
    counters: usize,
    /// The functions `g0` and so on that can be called.
    callable: usize,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    depth: usize,
    counter: Option<usize>,
    can_break: bool,
}

impl Writer {
    fn variable(&mut self) -> &'static str {
        ["a", "b", "c", "v.x", "v.y", "total", "list[a & 3]", "list[1]"][self.random.usize(..8)]
    }

    fn value(&mut self, scope: Scope) -> String {
        let counter = scope.counter.map_or("1".to_owned(), |number| format!("i{number}"));
        match self.random.usize(..7) {
            0 => self.random.i32(0..5).to_string(),
            1 => counter,
            2 => format!("({} * 3 + {counter})", self.variable()),
            3 if self.callable > 0 => format!("g{}({}, c)", self.random.usize(..self.callable), self.variable()),
            _ => self.variable().to_owned(),
        }
    }

    fn condition(&mut self, scope: Scope) -> String {
        match self.random.usize(..5) {
            0 => "flag".to_owned(),
            1 => format!("({} & 1) == 0 || c++ > 3", self.value(scope)),
            _ => format!("{} < {}", self.value(scope), self.value(scope)),
        }
    }

    fn block(&mut self, scope: Scope) -> String {
        let inner = Scope { depth: scope.depth + 1, ..scope };
        format!("{{\n{}}}\n", String::from_iter((0..self.random.usize(1..4)).map(|_| self.statement(inner))))
    }

    fn jump(&mut self, scope: Scope) -> String {
        match self.random.usize(..5) {
            0 | 1 if scope.can_break => "break;\n".to_owned(),
            2 | 3 if scope.counter.is_some() => "continue;\n".to_owned(),
            _ => format!("return {};\n", self.value(scope)),
        }
    }

    fn statement(&mut self, scope: Scope) -> String {
        match self.random.usize(..if scope.depth < 4 { 12 } else { 6 }) {
            0..3 => {
                format!("{} {} {};\n", self.variable(), ["=", "+=", "^="][self.random.usize(..3)], self.value(scope))
            }
            3 => format!("flag = {};\n", self.condition(scope)),
            4 | 5 => format!("if ({}) {{ c += 2; {} }}\n", self.condition(scope), self.jump(scope)),
            6 | 7 => format!("if ({}) {} else {}", self.condition(scope), self.block(scope), self.block(scope)),
            8 => {
                let (selector, scope) = (self.value(scope), Scope { can_break: true, ..scope });
                let [first, second, third] = [(); 3].map(|()| self.block(scope));
                format!(
                    "switch ({selector} & 3) {{ case 0: {first} default: {second} {} case 2: {third} }}\n",
                    self.jump(scope)
                )
            }
            kind => {
                self.counters += 1;
                let (i, varying) = (format!("i{}", self.counters), format!("({} & 3)", self.value(scope)));
                let body = self.block(Scope { counter: Some(self.counters), can_break: true, ..scope });
                match (kind, self.random.bool()) {
                    (9, _) => format!("for (int {i} = 0; {i} < 3; {i}++) {body}"),
                    (10, true) => format!("for (int {i} = {varying}; {i} >= 0; {i}--) {body}"),
                    (10, false) => format!("for (int {i} = 1; {i} < 9 && flag; {i} *= 2) {body}"),
                    _ => format!("{{ int {i} = 0; do {body} while (++{i} < {varying}); }}\n"),
                }
            }
        }
    }

    fn function(&mut self, depth: usize) -> String {
        let body = self.block(Scope { depth, ..Scope::default() });
        let start = "int c = 1, list[4] = {1, 2, 3, 4}; ivec2 v = ivec2(b, 0); bool flag = true;";
        let end = "return a + 3 * c + 5 * v.x + 7 * v.y + 11 * list[b & 3] + int(flag);";
        self.callable += 1;
        format!("int g{}(int a, inout int b) {{ {start}\n{body} {end} }}\n", self.callable - 1)
    }
}

#[test]
fn every_way_of_compiling_agrees() {
    let count = std::env::var("MATBAKE_GLSL_PROGRAMS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut writer = Writer { random: Rng::with_seed(seed), counters: 0, callable: 0 };
        let (helper, main) = (writer.function(2), writer.function(0));
        let entry = "ivec3 f(int a, int b) { int result = g1(a, b); return ivec3(result, b, total); }";
        results(&format!("int total = 2;\n{helper}{main}{entry}"), &pairs(&[-2, 1, 4]));
    }
}
