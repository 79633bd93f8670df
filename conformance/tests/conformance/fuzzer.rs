//! The driver: which cases run, and what it tells.

use std::sync::Mutex;
use std::time::Duration;

use matbake_conformance::{Event, Fuzzer};
use matbake_interp::Interpreter;
use matbake_ir::Alu;

use crate::flawed::Flaw;

#[test]
fn a_case_repeats_alone() {
    let report = Fuzzer::new(5).cases(3..200).max_findings(2).run(&Flaw::DividesOneUlpOff);
    assert!(report.findings.len() >= 2 && report.cases < 197);
    for finding in report.findings {
        let alone = Fuzzer::new(5).cases(finding.case..finding.case + 1).run(&Flaw::DividesOneUlpOff);
        assert_eq!((alone.cases, alone.findings[0].to_string()), (1, finding.to_string()));
    }
}

#[test]
fn the_observer_hears_before_and_after_each_case() {
    let heard = Mutex::new(vec![Vec::new(); 9]);
    let report = Fuzzer::new(1).cases(0..9).run_with(&Flaw::MisplacesLastVector, |event| {
        let (case, what) = match event {
            Event::Started(case) => (case, "started"),
            Event::Passed(case) => (case, "passed"),
            Event::Failed(finding) => (finding.case, "failed"),
            _ => unreachable!("{event:?}"),
        };
        heard.lock().unwrap()[case as usize].push(what);
    });
    assert!((1..9).contains(&report.findings.len()));
    for (case, heard) in (0..).zip(heard.into_inner().unwrap()) {
        let failed = report.findings.iter().any(|finding| finding.case == case);
        assert_eq!(heard, ["started", if failed { "failed" } else { "passed" }]);
    }
}

#[test]
fn a_time_limit_ends_an_endless_run() {
    let endless = Fuzzer::new(1).cases(0..u64::MAX);
    assert_eq!(endless.clone().time_limit(Duration::ZERO).run(&Interpreter).cases, 0);
    assert!(endless.time_limit(Duration::from_millis(50)).run(&Interpreter).findings.is_empty());
}

#[test]
fn a_short_run_covers_every_op() {
    let report = Fuzzer::new(9).cases(0..100).run(&Interpreter);
    let others = ["const", "x", "y", "lookup", "load", "tap", "loop", "carry", "next"];
    for op in Alu::ALL.iter().map(|alu| alu.name()).chain(others) {
        assert!(report.ops.get(op).is_some_and(|&count| count >= 10), "{op}: {:?}", report.ops);
    }
}
