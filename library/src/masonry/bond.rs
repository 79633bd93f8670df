//! Uneven units laid by hand in a half bond, on a repeat of two metres. Lengths are in millimetres.

use crate::draft::*;

const REPEAT: f32 = 2000.0;

pub(super) struct Laying {
    pub units: u8,
    /// An even number, so that the bond closes.
    pub courses: u8,
    /// How far an upright joint strays from its mark, as a share of a unit.
    pub stray: f32,
    /// The share of the places that hold two units end on.
    pub headers: f32,
    /// How far out of true a unit is. 1 suits a brick.
    pub slack: f32,
    /// The size of the rounding at a corner.
    pub corner: f32,
}

/// The unit that a texel belongs to, joints included. It takes an id's rolls from 10 to 15.
#[derive(Clone, Copy)]
pub(super) struct Bond {
    pub id: Wire,
    /// From the unit's centre, across and down.
    pub x: Wire,
    pub y: Wire,
    /// From 0 to 1 along the unit.
    pub along: Wire,
    /// How far in from the middle of the joint.
    pub inset: Wire,
    /// 1 where the unit is laid end on.
    pub header: Wire,
}

impl Laying {
    pub fn lay(&self, g: &Draft, seed: u32) -> Bond {
        let g = g.scoped("bond");
        let (units, courses) = (f32::from(self.units), f32::from(self.courses));
        let wrap = |index: Wire, count: f32| index - (index / count).floor() * count;

        let sag = value([2, 4], 1, 0.5, seed) * 0.16 + value([8, 8], 1, 0.5, seed + 1) * 0.035;
        let level = g.node("level", down() * courses + sag + 0.4);
        let course = g.node("course", wrap(g.node("count", level.floor()), courses));
        let run = g.node("run", across() * units + course * 0.5 + unit_id(0.0, course, seed + 3) * 0.22);

        let lot = |index: Wire| unit_id(wrap(index, units), course, seed + 4);
        let joint = |index: Wire| index + lot(index).span(-self.stray, self.stray);
        let mark = g.node("mark", (run + 0.5).floor());
        let index = g.node("index", mark - run.at_least(joint(mark)).invert());
        let start = g.node("start", joint(index));
        let length = g.node("length", joint(g.node("next", index + 1.0)) - start);

        let place = g.node("place", lot(index));
        let header = g.node("header", place.roll(0).at_least(1.0 - self.headers));
        let parts = g.node("parts", (run - start) / length * (header + 1.0));
        let id = g.node("id", (place.roll(1) + parts.floor() * 0.382).fract());
        let along = g.node("along", parts.fract());
        let half = g.node("half", length / (header + 1.0) * (REPEAT / units / 2.0));

        let slip = |nth, reach: f32| id.stray(nth, reach * self.slack);
        let x = g.node("x", (along * 2.0 - 1.0) * half);
        let y = g.node("y", (level.fract() - 0.5) * (REPEAT / courses));
        // A unit is cut to its place, so that no joint closes.
        let from_end = half - (x + y * slip(10, 0.04) + slip(11, 1.5)).abs().max(x.abs());
        let from_bed = REPEAT / courses / 2.0 - (y + x * slip(12, 0.02) + slip(13, 2.0)).abs().max(y.abs());
        let [from_end, from_bed] = [from_end - slip(14, 1.0), from_bed - slip(15, 1.0)].map(|side| side / self.corner);
        let inset = g.node("inset", expr(SdfCombine::new(SdfOp::Union, from_end, from_bed).smooth(1.0)) * self.corner);
        Bond { id, x, y, along, inset, header }
    }
}
