//! Substitution: the last `$` of a template is replaced, until there is none.
//!
//! So arguments are expanded before their call, and a replacement may join with what follows it. All that follows the last
//! `$` is kept in reverse, so that taking a variable from it and putting the replacement back moves nothing else.

use std::sync::Arc;

use matbake_graph::{GraphError, printable, suggestion};

use super::ports::Arguments;
use super::text::{self, Origin, Text};
use super::{Code, External, Need, deeper, variations};
use crate::network::{Feed, Kind, NodeId};
use crate::read::{Field, Model, Template};

/// The most bytes that expansion may go over for one template, and for a whole graph.
const MAX_TEMPLATE_WORK: usize = 2 << 20;
const MAX_WORK: usize = 32 << 20;
/// How deep defaults and expressions may name each other.
const MAX_DEPTH: usize = 32;

/// Expands the templates of one node.
pub(super) struct Expander<'c, 'n> {
    pub code: &'c mut Code<'n>,
    pub node: NodeId,
    pub model: Option<&'n Arc<Model>>,
    /// What the expanded text needs.
    pub needs: Vec<Need>,
    /// Whether the outermost read of an input is left unconverted.
    pub keeps_type: bool,
    depth: usize,
    work: usize,
}

/// What a variable stands for.
pub(super) enum Replacement {
    Expanded(Text),
    /// It may hold variables.
    Template(Text),
}

/// What follows a `$`, in reverse.
struct Tail(Text);

impl Tail {
    fn take(&mut self, word: &str) -> bool {
        let is_next =
            self.0.len() >= word.len() && self.0.iter().rev().zip(word.bytes()).all(|(cell, byte)| cell.byte == byte);
        self.0.truncate(self.0.len() - if is_next { word.len() } else { 0 });
        is_next
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> String {
        std::iter::from_fn(|| self.0.pop_if(|cell| is_wanted(cell.byte))).map(|cell| char::from(cell.byte)).collect()
    }

    fn word(&mut self) -> String {
        self.take_while(|byte| byte.is_ascii_alphanumeric() || b"_?".contains(&byte))
    }

    /// What is between the brackets that come next, split at its commas.
    fn arguments(&mut self) -> Option<Vec<Text>> {
        self.take_while(|byte| byte.is_ascii_whitespace());
        let (mut arguments, mut depth) = (self.take("(").then(|| vec![Text::new()])?, 0);
        loop {
            let cell = self.0.pop()?;
            match cell.byte {
                b')' if depth == 0 => return Some(arguments),
                b',' if depth == 0 => arguments.push(Text::new()),
                byte => {
                    depth += i64::from(byte == b'(') - i64::from(byte == b')');
                    arguments.last_mut()?.push(cell);
                }
            }
        }
    }
}

impl<'c, 'n> Expander<'c, 'n> {
    pub fn new(code: &'c mut Code<'n>, node: NodeId) -> Self {
        let model = code.network.nodes[node].model();
        Self { code, node, model, needs: Vec::new(), keeps_type: false, depth: 0, work: 0 }
    }

    pub fn error(&self, origin: Origin, message: &str) -> GraphError {
        self.code.error(self.node, self.model.map(|model| &**model), origin, message)
    }

    pub fn charge(&mut self, origin: Origin, bytes: usize) -> Result<(), GraphError> {
        self.work = self.work.saturating_add(bytes);
        self.code.work = self.code.work.saturating_add(bytes);
        if self.work > MAX_TEMPLATE_WORK {
            return Err(self.error(origin, &format!("it expands past the limit of {} MiB", MAX_TEMPLATE_WORK >> 20)));
        }
        if self.code.work > MAX_WORK {
            let reason = format!("the graph's templates expand past the limit of {} MiB", MAX_WORK >> 20);
            return Err(self.code.network.error(self.node, reason));
        }
        Ok(())
    }

    /// Expands one of the node's own fields.
    pub fn expand_template(&mut self, template: &Template, uv: &str) -> Result<Text, GraphError> {
        let origin = Origin::start_of(template.field);
        let repeats = self.model.and_then(|model| model.repeats);
        let repeats = repeats.filter(|_| matches!(template.field, Field::Code | Field::Instance));
        self.work = 0;
        self.charge(
            origin,
            template.text.len() * repeats.filter(|_| template.text.contains("#for")).unwrap_or(1).max(1),
        )?;
        let text = text::read(template);
        self.expand(if let Some(repeats) = repeats { text::unroll(&text, repeats) } else { text }, &origin.text(uv))
    }

    /// Expands what a variable at `origin` stands for, by itself.
    pub fn expand_inner(&mut self, template: &Template, uv: &Text, origin: Origin) -> Result<Text, GraphError> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(origin, "its expressions or defaults name each other without end"));
        }
        self.charge(origin, template.text.len())?;
        self.depth += 1;
        let expanded = deeper(|| self.expand(text::read(template), uv));
        self.depth -= 1;
        expanded
    }

    fn expand(&mut self, mut head: Text, uv: &Text) -> Result<Text, GraphError> {
        let mut tail = Tail(Text::with_capacity(head.len()));
        while let Some(at) = head.iter().rposition(|cell| cell.byte == b'$') {
            let origin = head[at].origin;
            tail.0.extend(head.drain(at..).skip(1).rev());
            let is_bracketed = tail.take("(");
            let word = tail.word();
            if word.is_empty() || (is_bracketed && !tail.take(")")) {
                return Err(self.error(origin, "a `$` must be followed by a name, or by a name in brackets"));
            }
            let replacement = match self.model.and_then(|model| Some((model, model.input(&word)?))) {
                Some((model, input)) => {
                    let is_outermost = self.depth == 0 && head.iter().all(|cell| cell.byte.is_ascii_whitespace());
                    Replacement::Expanded(self.input(
                        model,
                        input,
                        &mut tail,
                        origin,
                        self.keeps_type && is_outermost,
                    )?)
                }
                None => self.variable(&word, uv, origin)?,
            };
            let (Replacement::Expanded(text) | Replacement::Template(text)) = &replacement;
            let names = self.model.map_or(0, |model| model.inputs.len() + model.parameters.len());
            self.charge(origin, text.len() + 16 + names / 8)?;
            match replacement {
                Replacement::Expanded(text) => tail.0.extend(text.into_iter().rev()),
                Replacement::Template(text) => head.extend(text),
            }
        }
        head.extend(tail.0.into_iter().rev());
        Ok(head)
    }

    fn variable(&mut self, word: &str, uv: &Text, origin: Origin) -> Result<Replacement, GraphError> {
        if let Some(replacement) = self.parameter(word, uv, origin)? {
            return Ok(replacement);
        }
        let (network, node) = (self.code.network, &self.code.network.nodes[self.node]);
        let text = match word {
            "uv" => return Ok(Replacement::Expanded(uv.iter().map(|&cell| text::Cell { origin, ..cell }).collect())),
            "name" => format!("mb{}n", self.node),
            "name_uv" => format!("mb{}u", self.node),
            "node_id" => self.node.to_string(),
            "time" => super::parameters::float(self.code.time),
            "seed" => {
                let seed = node.seed_in_bake(self.code.seed);
                format!("({}+fract({}))", super::parameters::float(seed), variations::SEED)
            }
            "?1" | "?2" | "?3" | "?4" => format!("{}[{}]", variations::CONTROLLED, word.as_bytes()[1] - b'1'),
            _ => {
                let value = network.named_parameter(self.node, word).ok_or_else(|| self.unknown(word, origin))?;
                return self.number(word, &value, (origin.field, 0), uv, origin).map(Replacement::Expanded);
            }
        };
        Ok(Replacement::Expanded(origin.text(&text)))
    }

    fn unknown(&self, word: &str, origin: Origin) -> GraphError {
        let network = self.code.network;
        let own = self.model.iter().flat_map(|model| {
            model.inputs.iter().map(|input| &*input.name).chain(model.parameters.iter().map(|declared| &*declared.name))
        });
        let graph = network.nodes[self.node].parent.and_then(|graph| network.children(graph));
        let named = graph.iter().flat_map(|graph| graph.named_parameters.keys().map(String::as_str));
        let mut names = Vec::from_iter(own.chain(named).chain(["uv", "name", "name_uv", "seed", "time"]));
        names.sort_unstable();
        self.error(origin, &format!("there is no variable `${}`{}", printable(word), suggestion(word, &names)))
    }

    /// Takes what follows an input's name from the tail, and gives what both stand for.
    fn input(
        &mut self,
        model: &Model,
        at: usize,
        tail: &mut Tail,
        origin: Origin,
        keeps_type: bool,
    ) -> Result<Text, GraphError> {
        let (input, feed) = (&model.inputs[at], self.code.network.feed(self.node, at));
        let name = printable(&input.name);
        let member = if tail.take(".") { tail.word() } else { String::new() };
        let counts = match &*member {
            "" => 1..=1,
            "variation" => 2..=3,
            "size" | "texture" | "iteration" => return self.member(feed, &name, &member, origin),
            _ => return Err(self.error(origin, &format!("the input `{name}` has no `{}`", printable(&member)))),
        };
        let Some(arguments) = tail.arguments().filter(|arguments| counts.contains(&arguments.len())) else {
            return Err(
                self.error(origin, &format!("an input is read as `${name}(uv)` or `${name}.variation(uv, seed)`"))
            );
        };
        self.charge(origin, arguments.iter().map(Vec::len).sum::<usize>() / 8)?;
        let mut arguments = arguments.into_iter();
        let point = arguments.next().unwrap_or_default();
        if feed == Feed::Unconnected {
            let default =
                self.expand_inner(&input.default, &[origin.text("("), point, origin.text(")")].concat(), origin)?;
            // Spaces keep a sign from joining with an operator.
            return Ok([origin.text(" "), default, origin.text(" ")].concat());
        }
        let wanted = input.ty.filter(|_| !keeps_type || feed == Feed::Zero);
        let arguments = Arguments { point, seed: arguments.next(), controlled: arguments.next() };
        Ok(self.code.read(self.node, feed, wanted, arguments, origin, &mut self.needs))
    }

    fn member(&mut self, feed: Feed, name: &str, member: &str, origin: Origin) -> Result<Text, GraphError> {
        let source = if let Feed::From(port) = feed { Some(port) } else { None };
        let found = source.and_then(|port| Some((port, self.code.picture(port, false, &mut self.needs)?)));
        let is_loop = |node: NodeId| matches!(self.code.network.nodes[node].kind, Kind::IterateBuffer);
        let text = match (member, found) {
            ("texture", Some((_, picture))) => picture,
            // It is that of the first round, even if the picture shrinks.
            ("size", Some((port, _))) if is_loop(port.node) => {
                let side = self.code.network.nodes[port.node].side();
                format!("{}.0", side.map_err(|reason| self.code.network.error(port.node, reason))?)
            }
            ("size", Some((_, picture))) => format!("float(textureSize({picture}, 0).x)"),
            (_, Some((port, _))) if is_loop(port.node) => {
                Code::name_of_external(self.code.add_external(External::Round(port)))
            }
            _ => {
                let needed = if member == "iteration" { "an iterate buffer" } else { "a buffer" };
                return Err(self.error(origin, &format!("`${name}.{member}` needs {needed} wired to that input")));
            }
        };
        Ok(origin.text(&text))
    }
}
