//! What the code of a standard node sees: its inputs, which are computed only when they are asked for.

use matbake_ir::build::PassBuilder;

use super::Failure;
use super::frame::Partner;
use super::number::{Number, ToNumber};
use super::pass::{Lowering, Mode};
use super::vector::Vector;
use crate::network::{Image, Instance, Link, Node};
use crate::standard::Type;
use crate::xml::Fault;

/// A node at one texel of the quad.
#[derive(Clone, Copy)]
pub struct Call<'c, 'b> {
    pub lowering: &'c Lowering<'b>,
    pub instance: &'b Instance,
    pub partner: Partner,
    is_differenced: bool,
}

/// A value with its differences across the quad.
#[derive(Clone, Copy)]
pub struct Sloped<'b> {
    pub value: Vector<'b>,
    /// Right less left, and upper less lower.
    pub slopes: [Vector<'b>; 2],
}

impl<'c, 'b> Call<'c, 'b> {
    pub fn new(lowering: &'c Lowering<'b>, instance: &'b Instance, partner: Partner) -> Self {
        Self { lowering, instance, partner, is_differenced: false }
    }

    pub fn pass(self) -> &'b PassBuilder {
        self.lowering.pass
    }

    pub fn mode(self) -> Mode<'b> {
        self.lowering.shared.mode
    }

    pub fn kind(self) -> &'static str {
        &self.instance.signature.kind
    }

    /// That of its first output.
    pub fn ty(self) -> Type {
        self.instance.signature.outputs[0].ty
    }

    pub fn has(self, input: &str) -> bool {
        self.instance.signature.position(input).is_some()
    }

    pub fn link(self, input: &str) -> Link {
        self.instance.input(input).expect("a node reads only the inputs of its signature")
    }

    pub fn literal(self, number: f32) -> Number<'b> {
        number.to_number(self.pass())
    }

    pub fn refuse(self, reason: impl Into<String>) {
        self.lowering.fail(Failure::Fault(Fault { at: self.instance.at, reason: reason.into() }));
    }

    /// The lanes of an input of any numeric type.
    pub fn lanes(self, input: &str) -> Vec<Number<'b>> {
        match self.is_differenced {
            true => self.lowering.differenced(self.link(input), self.partner),
            false => self.lowering.value(self.link(input), self.partner),
        }
    }

    pub fn vector(self, input: &str) -> Vector<'b> {
        let lanes = self.lanes(input);
        Vector::from_fn(lanes.len(), |lane| lanes[lane])
    }

    pub fn number(self, input: &str) -> Number<'b> {
        self.lanes(input)[0]
    }

    /// A string, in lower case.
    pub fn word(self, input: &str) -> String {
        match self.node(input) {
            Node::Text(text) => text.trim().to_ascii_lowercase(),
            _ => String::new(),
        }
    }

    pub fn image(self, input: &str) -> Option<&'b Image> {
        if let Node::Image(image) = self.node(input) { Some(image) } else { None }
    }

    fn node(self, input: &str) -> &'b Node {
        // This raises the node's failure, if it is one.
        self.lowering.value(self.link(input), Partner::default());
        self.lowering.shared.network.node(self.link(input))
    }

    /// A function of the node's inputs, with its differences. Those of an affine lane are constants, and the others come from
    /// computing it again for the two texels beside this one.
    pub fn sloped(self, function: impl Fn(Self) -> Vector<'b>) -> Sloped<'b> {
        let here = Self { is_differenced: true, ..self };
        let value = function(here);
        let affines = Vec::from_iter(value.lanes().iter().map(|&lane| self.lowering.affine(lane)));
        let slopes = [0, 1].map(|axis| {
            let mut beside = None;
            let sign = Number::from((self.lowering.texel(self.partner)[axis] & 1).equals(0).select(1.0, -1.0));
            Vector::from_fn(affines.len(), |lane| match affines[lane] {
                Some(affine) => self.literal(affine.slope[axis] as f32),
                None => {
                    let beside =
                        beside.get_or_insert_with(|| function(Self { partner: self.partner.across(axis), ..here }));
                    (beside[lane] - value[lane]) * sign
                }
            })
        });
        Sloped { value, slopes }
    }
}
