//! Curves: cubic Béziers through points that each have a slope to the left and one to the right.

use matbake_glsl::math::divide;
use matbake_ir::build::Float;
use serde_json::Value;

use super::segments::Segment;
use crate::read::json;

/// At least one point, in rising order.
#[derive(Debug)]
pub(crate) struct Curve(Vec<Point>);

#[derive(Debug)]
struct Point {
    x: f32,
    y: f32,
    left_slope: f32,
    right_slope: f32,
}

impl Curve {
    pub fn read(json: &Value) -> Option<Self> {
        let point = |json: &Value| {
            let [x, y] = json::point(json)?;
            let [left_slope, right_slope] = ["ls", "rs"].map(|key| json::number(json, key).unwrap_or(0.0) as f32);
            Some(Point { x, y, left_slope, right_slope })
        };
        let mut points: Vec<Point> = json::list(json, "points").iter().map(point).collect::<Option<_>>()?;
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        (!points.is_empty()).then_some(Self(points))
    }

    pub fn at<'b>(&self, x: Float<'b>) -> Float<'b> {
        let (pass, points) = (x.builder(), &self.0);
        let [_, inner @ .., _] = &points[..] else { return pass.float(points[0].y) };
        let segment = Segment::find(pass, &Vec::from_iter(inner.iter().map(|point| point.x)), |at| at.lt(x));
        let pick = |of_ends: fn(&Point, &Point) -> f32| segment.pick(|at| of_ends(&points[at], &points[at + 1]));
        let t = divide(x - pick(|a, _| a.x), pick(|a, b| b.x - a.x));
        let rest = 1.0 - t;
        pick(|a, _| a.y) * (rest * rest * rest)
            + pick(|a, b| a.y + (b.x - a.x) / 3.0 * a.right_slope) * (rest * rest) * t * 3.0
            + pick(|a, b| b.y - (b.x - a.x) / 3.0 * b.left_slope) * rest * (t * t) * 3.0
            + pick(|_, b| b.y) * (t * t * t)
    }
}
