//! Gradients: colours at positions, with four ways to go between them.

use std::f32::consts::PI;

use matbake_glsl::math::{cos, mix};
use matbake_ir::build::Float;
use serde_json::Value;

use super::segments::Segment;
use crate::read::json;

#[derive(Debug)]
pub(crate) struct Gradient {
    interpolation: Interpolation,
    /// At least one, in rising order.
    positions: Vec<f32>,
    colors: Vec<[f32; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interpolation {
    Constant,
    Linear,
    Cosine,
    Cubic,
}

impl Gradient {
    pub fn read(json: &Value) -> Option<Self> {
        let interpolation = match json.get("interpolation").and_then(json::as_index) {
            Some(0) => Interpolation::Constant,
            Some(2) => Interpolation::Cosine,
            Some(3) => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let points = json.get("points").unwrap_or(json).as_array()?.iter();
        let mut points: Vec<(f64, [f32; 4])> =
            points.map(|point| json::number(point, "pos").zip(json::color(point))).collect::<Option<_>>()?;
        if interpolation == Interpolation::Constant && !points.is_empty() {
            // A file puts a step between two points, and the function puts it at one.
            let steps = points.windows(2).filter(|pair| pair[0].1 != pair[1].1);
            let steps = steps.map(|pair| (0.5 * (pair[0].0 + pair[1].0), pair[1].1));
            points = [(0.0, points[0].1)].into_iter().chain(steps).collect();
        }
        points.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
        for at in 1..points.len() {
            if points[at].0 <= points[at - 1].0 + 5e-7 {
                points[at].0 = points[at - 1].0 + 1e-6;
            }
        }
        if points.is_empty() {
            points.push((0.0, [0.0, 0.0, 0.0, 1.0]));
        }
        let (positions, colors) = points.into_iter().map(|(position, color)| (position as f32, color)).unzip();
        Some(Self { interpolation, positions, colors })
    }

    pub fn at<'b>(&self, x: Float<'b>) -> [Float<'b>; 4] {
        let (pass, positions, last) = (x.builder(), &self.positions, self.positions.len() - 1);
        let find = |breaks: &[f32]| Segment::find(pass, breaks, |at| at.le(x));
        if self.interpolation == Interpolation::Constant || last == 0 {
            let segment = find(&positions[1..]);
            return [0, 1, 2, 3].map(|lane| segment.pick(|at| self.colors[at][lane]));
        }
        let segment = find(&positions[1..last]);
        // Each of these takes the distance from the texel's segment to another.
        let moved = |at: usize, by: isize| at.saturating_add_signed(by).min(last - 1);
        let fraction = |by: isize| {
            let width = segment.pick(|at| positions[moved(at, by) + 1] - positions[moved(at, by)]);
            (x - segment.pick(|at| positions[moved(at, by)])) / width
        };
        let blend = |by: isize, lane: usize, fraction: Float<'b>| {
            let [from, to] = [0, 1].map(|end| segment.pick(|at| self.colors[moved(at, by) + end][lane]));
            mix(from, to, fraction)
        };
        let t = fraction(0).clamp(0.0, 1.0);
        let eased = || 0.5 - cos(t * PI) * 0.5;
        [0, 1, 2, 3].map(|lane| match self.interpolation {
            _ if self.colors.iter().all(|color| color[lane] == self.colors[0][lane]) => {
                pass.float(self.colors[0][lane])
            }
            Interpolation::Cosine => blend(0, lane, eased()),
            Interpolation::Cubic if last > 1 => {
                let [before, own, after] = [-1, 0, 1].map(|by| blend(by, lane, fraction(by)));
                let inner = (own + mix(before, after, eased())) * 0.5;
                let value = x.lt(positions[1]).select(mix(after, own, 1.0 - t * 0.5), inner);
                let value = x.lt(positions[last - 1]).select(value, mix(before, own, t * 0.5 + 0.5));
                let value = x.lt(positions[0]).select(self.colors[0][lane], value);
                x.lt(positions[last]).select(value, self.colors[last][lane])
            }
            _ => blend(0, lane, t),
        })
    }
}
