//! What is baked again, and what is not.

use std::fs::File;

use super::{LIBRARY, baked, desk, entries, named, sets};
use crate::support::clouds;

const MANIFEST: &str = "[defaults]\nsize = 32\nlibrary = 'game.ron'\n[[job]]\ninput = ['sky/*.json', 'game:*']\n";
const NONE: [&str; 0] = [];

#[test]
fn an_unchanged_source_is_not_even_lowered() {
    let desk = desk(MANIFEST);
    let [first, second] = [0; 2].map(|_| entries(&desk, "-o out"));
    assert_eq!(named("cached", &second), ["day", "night", "game/lamp", "game/paint", "game/wall"]);
    for (first, second) in first.iter().zip(&second) {
        assert_eq!([&second["files"], &second["ops"]], [&first["files"], &first["ops"]]);
        assert!(first["ms"]["lower"] != 0.0 && second["ms"]["lower"] == 0.0);
    }
}

#[test]
fn an_edit_rebakes_exactly_what_it_changes() {
    let desk = desk(MANIFEST);
    baked(&desk, "-o out");
    for (file, text, expected) in [
        ("sky/day.json", clouds(1).replace(['\n', ' '], "").replace("flat", "even"), &NONE[..]),
        ("game.ron", format!("// A comment.\n{}", LIBRARY.replace("    ", "\t")), &NONE),
        ("sky/day.json", clouds(3), &["day"]),
        ("game.ron", LIBRARY.replace("seed: 1", "seed: 2"), &["game/paint", "game/wall"]),
        ("batch.toml", format!("{MANIFEST}backend = 'interp'\nseed = 0"), &NONE),
        ("batch.toml", format!("{MANIFEST}set.wet = 0.5"), &["game/paint"]),
        ("batch.toml", format!("{MANIFEST}depth = 16"), &["day", "night", "game/lamp", "game/paint", "game/wall"]),
    ] {
        desk.write(&format!("art [1]/{file}"), &text);
        assert_eq!(named("pending", &entries(&desk, "-o out --dry-run")), expected, "{text}");
        assert_eq!(baked(&desk, "-o out"), expected, "{text}");
    }
    baked(&desk, "-o fresh");
    assert!(sets(&desk, "out") == sets(&desk, "fresh"));
}

#[test]
fn a_missing_or_damaged_file_is_made_again_and_a_copied_one_is_not() {
    let desk = desk(MANIFEST);
    baked(&desk, "-o out");
    let whole = sets(&desk, "out");
    desk.files("out").iter().for_each(|(name, bytes)| desk.write(&format!("copy/{name}"), bytes));
    assert_eq!(baked(&desk, "-o copy"), NONE);

    let (path, mut bytes) = (desk.path("out/night/normal.png"), whole["night/normal.png"].clone());
    let modified = path.metadata().unwrap().modified().unwrap();
    bytes[100] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    std::fs::remove_file(desk.path("out/game/lamp/orm.png")).unwrap();
    assert_eq!(baked(&desk, "-o out"), ["night", "game/lamp"]);

    desk.names("out/.matbake/bakes")
        .iter()
        .for_each(|name| desk.write(&format!("out/.matbake/bakes/{name}"), "{\"sou"));
    assert_eq!(baked(&desk, "-o out").len(), 5);
    assert!(sets(&desk, "out") == whole);
}

#[test]
fn after_kills_at_random_moments_a_rerun_does_only_the_rest() {
    let desk = desk("[[job]]\ninput = 'sky/day.json'\nsize = 96\nseed = { from = 1, to = 150 }");
    baked(&desk, "-o whole");
    let (whole, recorded) =
        (sets(&desk, "whole"), || desk.path("out/.matbake/bakes").read_dir().map_or(0, Iterator::count));
    for (progress, microseconds) in [(0, 0), (1, 300), (20, 1700), (40, 900), (60, 2300), (80, 100)] {
        let mut command = desk.command("batch -o out --cache cache", &["art [1]/batch.toml"]);
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while recorded() < progress && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
        std::thread::sleep(std::time::Duration::from_micros(microseconds));
        let _ = (child.kill(), child.wait());
        assert!(sets(&desk, "out").iter().all(|(name, bytes)| whole[name] == *bytes));
    }
    let rest = baked(&desk, "-o out --cache cache");
    assert!(rest.len() <= 75 && sets(&desk, "out") == whole, "{rest:?}");
    let names = [desk.names("out"), desk.names("cache")].concat();
    assert!(!names.iter().any(|name| name.contains("writer-")), "{names:?}");
}
