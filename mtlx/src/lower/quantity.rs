//! What a channel holds, in terms of the network.

use matbake_ir::build::Float;

use super::Failure;
use super::frame::Partner;
use super::number::Number;
use super::pass::Lowering;
use super::vector::Vector;
use crate::network::Link;
use crate::standard::LUMA;

#[derive(Clone, Debug, PartialEq)]
pub enum Quantity {
    Plain(Link),
    /// A colour or a number, times a number.
    Product(Link, Link),
    /// A number, or the luminance of a colour.
    Luminance(Link),
    /// A vector in the flat frame as a bake's unit normal, whose y points down.
    Normal(Link),
    /// A direction from −1 to 1, as a `normalmap` node would read it from 0 to 1.
    Encoded(Link),
    /// An angle in radians from the tangent as a unit vector, whose y points down.
    Direction(Link),
    /// Another, where this range has become 0..=1.
    Share(Box<Quantity>, (f32, f32)),
}

impl<'b> Lowering<'b> {
    pub fn quantity(&self, quantity: &Quantity) -> Result<Vec<Float<'b>>, Failure> {
        self.attempt(|lowering| lowering.stored(quantity))
    }

    fn stored(&self, quantity: &Quantity) -> Vec<Float<'b>> {
        let stored = |link| Vec::from_iter(self.value(link, Partner::default()).into_iter().map(Number::stored));
        let vector = |link| {
            let lanes = stored(link);
            Vector::from_fn(lanes.len(), |lane| lanes[lane].into())
        };
        let result = match *quantity {
            Quantity::Plain(link) => return stored(link),
            Quantity::Share(ref whole, (least, greatest)) => {
                return self
                    .stored(whole)
                    .into_iter()
                    .map(|lane| (lane - least) * (1.0 / (greatest - least)))
                    .collect();
            }
            Quantity::Product(value, factor) => vector(value) * vector(factor),
            Quantity::Luminance(link) => match vector(link) {
                grey if grey.lanes().iter().all(|lane| lane.float.value() == grey[0].float.value()) => grey.first(1),
                color => color.dot(LUMA).into(),
            },
            Quantity::Normal(link) => {
                let normal = vector(link) * [1.0, -1.0, 1.0];
                normal.normalize().or_else(normal.dot(normal).gt(0.0), [0.0, 0.0, 1.0])
            }
            Quantity::Direction(link) => [vector(link)[0].map(Float::cos), -vector(link)[0].map(Float::sin)].into(),
            Quantity::Encoded(link) => vector(link) * 0.5 + 0.5,
        };
        result.lanes().iter().map(|lane| lane.stored()).collect()
    }
}
