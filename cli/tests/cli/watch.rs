//! `--watch`, with files saved as editors save them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Desk, clouds};

/// A watching process, which is killed on drop.
pub struct Watcher(Child, Receiver<String>);

impl Watcher {
    pub fn start(desk: &Desk, line: &str) -> Self {
        let stdout = std::fs::File::create(desk.path("stdout")).expect("a writable desk");
        let mut child =
            desk.command(line, &["--watch"]).stdout(stdout).stderr(Stdio::piped()).spawn().expect("it starts");
        let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().expect("a pipe")), channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, lines)
    }

    /// What it says until it next waits.
    pub fn round(&self) -> String {
        let lines = std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(120)).expect("it goes on"));
        lines.take_while(|line| !line.starts_with("watching")).collect()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn save_by_rename(desk: &Desk, name: &str, text: &str) {
    desk.write("saving.tmp", text);
    std::fs::rename(desk.path("saving.tmp"), desk.path(name)).expect("a writable desk");
}

#[test]
fn a_preview_outlives_a_broken_save_and_a_missing_file() {
    let (desk, line) = (Desk::new(), "preview clouds.json --width 256 -o");
    let watcher = Watcher::start(&desk, &format!("{line} out/a.png"));
    assert!(watcher.round().contains("a.png"));
    let first = desk.files("out");

    desk.write("clouds.json", "{\"format\": ");
    assert!(watcher.round().contains("error: clouds.json"));
    std::fs::remove_file(desk.path("clouds.json")).unwrap();
    assert!(watcher.round().contains("cannot read it"));
    assert!(desk.files("out") == first);

    save_by_rename(&desk, "clouds.json", &clouds(2));
    assert!(watcher.round().contains("a.png"));
    desk.run(&format!("{line} fresh/a.png")).exits(0);
    assert!(desk.files("out") == desk.files("fresh") && desk.files("out") != first);
}

#[test]
fn a_bake_follows_its_library_and_reuses_its_planes() {
    let (desk, line) = (Desk::new(), "bake game:soft --library graphs --size 32 --json -o");
    let graph = |metallic: u8| {
        let output = format!("roughness: Inline(Blur((input: Inline(Noise(()))))), metallic: Const(Float({metallic}))");
        format!(r#"(id: "game:soft", output: ({output}))"#)
    };
    desk.write("graphs/soft.ron", graph(0));
    let watcher = Watcher::start(&desk, &format!("{line} out"));
    watcher.round();
    let first = desk.files("out/game");
    save_by_rename(&desk, "graphs/soft.ron", &graph(1));
    watcher.round();
    desk.run(&format!("{line} fresh")).exits(0);
    assert!(desk.files("out/game") == desk.files("fresh/game") && desk.files("out/game") != first);

    let stdout = std::fs::read(desk.path("stdout")).unwrap();
    let reports = serde_json::Deserializer::from_slice(&stdout).into_iter::<serde_json::Value>();
    assert!(reports.map(|report| report.unwrap()["bakes"][0]["planes_cached"].as_u64()).eq([Some(0), Some(1)]));
}

#[test]
fn a_bake_follows_the_files_that_a_source_comes_to_use() {
    let (desk, line) = (Desk::new(), "bake a.mbk --size 8 -o");
    desk.write("a.mbk", "out roughness = 0.5");
    let watcher = Watcher::start(&desk, &format!("{line} out"));
    watcher.round();
    save_by_rename(&desk, "a.mbk", "use \"parts/b.mbk\"\nout roughness = level()");
    assert!(watcher.round().contains("cannot read it"));
    desk.write("parts/c.mbk", "let base = 0.25");
    save_by_rename(&desk, "parts/b.mbk", "use \"c.mbk\"\nfn level() = base");
    assert!(!watcher.round().contains("error"));
    let before = desk.files("out/a");

    save_by_rename(&desk, "parts/c.mbk", "let base = 0.75");
    watcher.round();
    desk.run(&format!("{line} fresh")).exits(0);
    assert!(desk.files("out/a") == desk.files("fresh/a") && desk.files("out/a") != before);
}

#[test]
fn a_standard_key_alone_has_nothing_to_watch() {
    Desk::new().run("bake library:brick -o out --watch").exits(2).says("--watch");
}

#[test]
fn a_bake_follows_its_image_from_before_it_is_there() {
    let (desk, line) = (Desk::new(), "bake mask.mbk --size 4 -o");
    desk.write("mask.mbk", "out roughness = image(\"mask.png\")");
    let watcher = Watcher::start(&desk, &format!("{line} out"));
    assert!(watcher.round().contains("no such file"));
    for code in [10, 20] {
        desk.write("saving.tmp", crate::images::flat(code));
        std::fs::rename(desk.path("saving.tmp"), desk.path("mask.png")).unwrap();
        watcher.round();
        assert_eq!(crate::support::png_texels(std::fs::read(desk.path("out/mask/orm.png")).unwrap())[1], code);
    }
}
