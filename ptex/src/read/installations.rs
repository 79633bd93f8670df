//! Where Material Maker is usually installed.
//!
//! It has no installer, and each store unpacks it into a folder of a slightly different name. So each store's folder is
//! searched for an entry that is named after it, and that entry for a folder `nodes`.

use std::env;
use std::path::{Path, PathBuf};

/// How far below an installation's own folder its `nodes` may be. In a Flatpak it is `current/active/files/…/nodes`.
const DEPTH: usize = 6;
/// The most entries that are looked at in one installation.
const MOST_ENTRIES: usize = 5000;
/// The name of its folder of user data, which Godot puts among those of other programs.
const USER_DATA: &str = "material_maker_2";
const FLATPAK: &str = "io.github.RodZill4.Material-Maker";

/// The `nodes` of the first installation that is found, and then the user's own `shared_nodes`.
pub(super) fn find() -> Vec<PathBuf> {
    search(env::consts::OS, &|name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from))
}

fn search(system: &str, variable: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
    let under = |base: Option<PathBuf>, paths: &[&str]| {
        Vec::from_iter(base.iter().flat_map(|base| paths.iter().map(|path| base.join(path))))
    };
    let home = || variable(if system == "windows" { "USERPROFILE" } else { "HOME" });
    let (stores, data) = match system {
        "windows" => {
            let stores = [
                under(variable("ProgramFiles(x86)"), &["Steam/steamapps/common"]),
                under(variable("APPDATA"), &["itch/apps"]),
                under(home(), &["scoop/apps"]),
                under(variable("ProgramData"), &["chocolatey/lib"]),
                under(variable("ProgramFiles"), &["", "Steam/steamapps/common"]),
            ];
            (stores.concat(), variable("APPDATA"))
        }
        "macos" => {
            let support = home().map(|home| home.join("Library/Application Support"));
            let stores = [
                vec!["/Applications".into()],
                under(home(), &["Applications"]),
                under(support.clone(), &["Steam/steamapps/common", "itch/apps"]),
            ];
            (stores.concat(), support)
        }
        _ => {
            let data = variable("XDG_DATA_HOME").or_else(|| Some(home()?.join(".local/share")));
            let stores = [
                under(data.clone(), &["Steam/steamapps/common", "flatpak/app"]),
                under(home(), &[".steam/steam/steamapps/common", "Applications"]),
                under(home(), &[".var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/common"]),
                under(variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config"))), &["itch/apps"]),
                ["/var/lib/flatpak/app", "/opt", "/usr/share", "/usr/lib"].map(PathBuf::from).into(),
            ];
            (stores.concat(), data)
        }
    };
    let mut installations = stores.iter().flat_map(|store| entries(store)).filter(|entry| is_named_after_it(entry));
    let Some(nodes) = installations.find_map(|installation| nodes_in(&installation)) else { return Vec::new() };
    let is_flatpak = nodes.iter().any(|part| part == FLATPAK);
    let data = if is_flatpak { home().map(|home| home.join(".var/app").join(FLATPAK).join("data")) } else { data };
    [nodes].into_iter().chain(data.map(|data| data.join(USER_DATA).join("shared_nodes"))).collect()
}

/// In falling order of name, so that a later version, or a link named `current`, comes first.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    entries.sort_by(|a, b| b.cmp(a));
    entries
}

fn is_named_after_it(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.replace([' ', '_', '-'], "").contains("materialmaker")
}

fn nodes_in(installation: &Path) -> Option<PathBuf> {
    let mut level = vec![installation.to_owned()];
    for _ in 0..=DEPTH {
        if let Some(found) = level.iter().find(|folder| folder.join("nodes/material.mmg").is_file()) {
            return Some(found.join("nodes"));
        }
        level =
            level.iter().flat_map(|folder| entries(folder)).take(MOST_ENTRIES).filter(|path| path.is_dir()).collect();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_store_is_searched() {
        let flatpak = ".local/share/flatpak/app/io.github.RodZill4.Material-Maker/current/active/files/bin/nodes";
        let cases = [
            ("linux", ".local/share/Steam/steamapps/common/Material Maker/nodes", ".local/share"),
            ("linux", ".config/itch/apps/material-maker/material_maker_1_7_linux/nodes", ".local/share"),
            ("linux", flatpak, ".var/app/io.github.RodZill4.Material-Maker/data"),
            ("windows", "scoop/apps/material-maker/current/nodes", "roaming"),
            ("windows", "roaming/itch/apps/material-maker/nodes", "roaming"),
        ];
        for (system, nodes, data) in cases {
            let home = tempfile::tempdir().unwrap();
            let (home, nodes) = (home.path(), home.path().join(nodes));
            std::fs::create_dir_all(&nodes).unwrap();
            std::fs::write(nodes.join("material.mmg"), "{}").unwrap();
            let variable = |name: &str| match name {
                "HOME" | "USERPROFILE" => Some(home.to_owned()),
                "APPDATA" => Some(home.join("roaming")),
                _ => None,
            };
            assert_eq!(search(system, &variable), [nodes, home.join(data).join("material_maker_2/shared_nodes")]);
        }
    }
}
