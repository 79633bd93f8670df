//! Barrel tiles: columns of covers, over the pans that drain between them. The eaves are at the bottom.

use crate::draft::*;

pub(super) fn graph() -> MaterialGraph {
    let g = Draft::new("layouts:lapped-courses");
    let (columns, rows) = (g.count("columns", 16), g.count("rows", 12));
    let taper = g.float("taper", 0.035, 0.0..=0.2);
    let irregularity = g.unit("irregularity", 0.6);

    let roof = Roof { columns, rows, irregularity };
    let cover = roof.lay(&g.scoped("cover"), [0.0, 0.5], 0.1, 120);
    let pan = roof.lay(&g.scoped("pan"), [0.5, 0.1], -0.1, 121);

    // A cover is widest at its lip, and lies a little to one side and askew.
    let half_width = g.node("half_width", (1.0 - taper * 3.0 * cover.along.invert()) * 0.39);
    let astray = cover.id.stray(11, 0.035) + cover.id.stray(12, 0.07) * (cover.along - 0.3);
    let x = g.node("x", (cover.x + astray * irregularity) / half_width);
    let covered = g.node("covered", 1.0.at_least(x.abs()));
    let arch = g.node("arch", ((1.0 - x * x * 0.86).sqrt() - 0.374).ramp(0.0, 0.626));
    let lip_band = g.node("lip_band", pan.along.mix(cover.along, covered).ease(0.9, 0.98));

    let seat = cover.along * 0.2 + cover.id.stray(13, 0.04) * irregularity + 0.34;
    let trough = pan.x * pan.x * 1.1 + pan.along * 0.13 + 0.04;
    let profile = trough.min(0.33).mix(seat + arch * 0.4, covered) - lip_band * lip_band * 0.03;

    let from_side = (x.abs() - 1.0).abs() * half_width / columns;
    let edge_distance = g.node("edge_distance", from_side.min(pan.from_lip.mix(cover.from_lip, covered) / rows));
    let mask = g.node("mask", (edge_distance * columns.max(rows)).ease(0.0, 0.05));

    g.finish_at(
        [2.9; 2],
        0.0,
        PbrOutput::new()
            .extra("unit_id", Switch::new(covered, cover.id, pan.id))
            .extra("mask", mask)
            .extra("joint_depth", mask.invert())
            .extra("edge_distance", edge_distance)
            .extra("local_u", (pan.x + 0.5).mix(x * 0.5 + 0.5, covered).saturate())
            .extra("local_v", pan.along.mix(cover.along, covered))
            .extra("profile", profile)
            .extra("arch", arch)
            .extra("lip_band", lip_band),
    )
}

struct Roof {
    columns: Wire,
    rows: Wire,
    irregularity: Wire,
}

/// One layer of tiles. Lengths are in columns and rows.
struct Tiles {
    id: Wire,
    /// From the middle of the column.
    x: Wire,
    /// From 0 under the tile above to 1 at the lip.
    along: Wire,
    from_lip: Wire,
}

impl Roof {
    /// Each cell of the grid has one lip near its middle, whose corners hang `bow` lower than its centre.
    fn lay(&self, g: &Draft, [right, up]: [f32; 2], bow: f32, seed: u32) -> Tiles {
        let place = g.node("place", (across() + right / self.columns).fract() * self.columns);
        let course = g.node("course", (down() + up / self.rows).fract() * self.rows);
        let (column, row) = (g.node("column", place.floor()), g.node("row", course.floor()));
        let (x, y) = (g.node("x", place.fract() - 0.5), g.node("y", course.fract()));

        let upper = g.node("upper", unit_id(column, row, seed));
        let lower = unit_id(column, (row + 1.0) * self.rows.at_least(row + 1.5), seed);
        let slip = upper.stray(10, 0.13) + upper.stray(12, 0.12) * x;
        let lip = g.node("lip", slip * self.irregularity + x * x * (bow * 4.0) + 0.5);
        let past = g.node("past", y.at_least(lip));
        Tiles {
            id: g.node("id", Switch::new(past, lower, upper)),
            x,
            along: g.node("along", (y / lip + 1.0).mix((y - lip) / lip.invert(), past) * 0.5),
            from_lip: g.node("from_lip", (y - lip).abs()),
        }
    }
}
