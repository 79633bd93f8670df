//! The plan in words.

use std::fmt;

use super::{Home, LoopPlan, Piece, Rate, Task};

impl fmt::Display for LoopPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kernel, rates) = (self.kernel(), self.rates());
        let plural = if self.strips == 1 { "" } else { "s" };
        writeln!(f, "{}, in tiles of {} columns, with {} strip{plural}", kernel.size, self.tile, self.strips)?;
        let count = |rate: Rate| rates.iter().filter(|&&found| found == rate).count();
        writeln!(f, "  constant:   {} ops", count(Rate::Constant))?;
        writeln!(f, "  per column: {} ops, {} kept", count(Rate::Column), self.hoisted.columns.len())?;
        writeln!(f, "  per row:    {} ops, {} kept", count(Rate::Row), self.hoisted.rows.len())?;
        if count(Rate::Round) > 0 {
            writeln!(f, "  per round:  {} ops, {} words kept", count(Rate::Round), self.records.words.len())?;
        }
        writeln!(f, "  per band:   {} ops", count(Rate::Band))?;
        writeln!(f, "  per texel:  {} ops", count(Rate::Texel))?;
        for (number, stage) in self.stages.iter().enumerate() {
            let rows = self.loops[stage.loops.start].texels / kernel.size.width as usize;
            writeln!(f, "  stage {number}, on {rows} of {} rows", kernel.size.height)?;
            self.print_tasks(f, &stage.tasks, 4)?;
        }
        Ok(())
    }
}

impl LoopPlan {
    fn print_tasks(&self, f: &mut fmt::Formatter<'_>, tasks: &[Task], indent: usize) -> fmt::Result {
        tasks.iter().try_for_each(|task| match task {
            Task::Call(number) => self.print_loop(f, *number, indent),
            Task::Repeat { counter, loops, body } => {
                let has_mask = self.loops[loops.start].masks.len() > self.loops[loops.start - 1].masks.len();
                writeln!(f, "{:indent$}{}:", "", program_loop(counter.rounds, has_mask))?;
                self.print_tasks(f, body, indent + 2)
            }
        })
    }

    fn print_loop(&self, f: &mut fmt::Formatter<'_>, number: usize, mut indent: usize) -> fmt::Result {
        let body = &self.loops[number];
        write!(f, "{:indent$}loop {number}: {} ops, keeps", "", body.values.len())?;
        let mut kept = body.values.iter().filter(|value| matches!(self.homes[value.index()], Home::Strip(_)));
        kept.try_for_each(|value| write!(f, " {value}"))?;
        writeln!(f)?;
        for piece in self.pieces(body) {
            match piece {
                Piece::Open(span, _) => {
                    let place = |at: usize| body.values.partition_point(|value| value.index() < at);
                    let ops = place(span.body.end) - place(span.body.start);
                    indent += 2;
                    writeln!(f, "{:indent$}{}: {ops} ops", "", program_loop(span.rounds, span.active.is_some()))?;
                }
                Piece::Close(..) => indent -= 2,
                _ => {}
            }
        }
        Ok(())
    }
}

fn program_loop(rounds: u32, has_mask: bool) -> String {
    match (rounds, has_mask) {
        (1, true) => "branch".into(),
        (1, false) => "1 round".into(),
        (_, true) => format!("up to {rounds} rounds"),
        (_, false) => format!("{rounds} rounds"),
    }
}
