//! A plan as text, for people to read.

use std::fmt;

use matbake_ir::expr::Expr;

use super::{Iteration, Plan, PlanePlan, Source};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, PlanePlan { size, lanes, source, tiling, .. }) in self.planes.iter().enumerate() {
            let ids = Vec::from_iter((0..*lanes).map(|lane| format!("p{}", PlanePlan::lane_id(position, lane).0)));
            write!(f, "plane {position} ({}), {size}", ids.join(" "))?;
            if tiling.is_both() {
                write!(f, ":")?
            } else {
                write!(f, ", tiling {tiling}:")?
            }
            match source {
                Source::Expr(expr) => write_indented(f, expr)?,
                Source::Filter(input, filter) => writeln!(f, " {filter:?} of plane {input}")?,
                Source::Regions(mask, fill) => writeln!(f, " {fill:?} of plane {mask}")?,
                Source::Image(image) => {
                    writeln!(f, " {:?} as {:?}, {:?}", image.picture, image.content, image.interpolation)?;
                }
                Source::Stored(stored) => {
                    writeln!(f, " {:?} of {:?}, {:?}", stored.part, stored.picture, stored.levels)?
                }
                Source::Previous(_) => writeln!(f, " the picture of the round before")?,
                Source::Round(previous) => writeln!(f, " the number of the round after plane {previous}")?,
                Source::Iterated(Iteration { first, previous, next, rounds, threshold }) => {
                    write!(f, " from plane {first}, rounds {rounds:?} of plane {previous} to plane {next}")?;
                    threshold.map_or(Ok(()), |threshold| write!(f, ", until none moves by {threshold}"))?;
                    writeln!(f)?;
                }
                Source::Strands(splat) => writeln!(f, " {:?} of {}", splat.output, splat.scatter.path)?,
            }
        }
        if let Some(relief) = self.relief {
            writeln!(f, "relief: plane {}, strength {}", relief.plane, relief.strength)?;
        }
        write!(f, "ports ({}), {}:", self.ports.join(" "), self.size)?;
        write_indented(f, &self.expr)
    }
}

fn write_indented(f: &mut fmt::Formatter<'_>, expr: &Expr) -> fmt::Result {
    writeln!(f)?;
    expr.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))
}
