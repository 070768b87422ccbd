//! Imports run one way: each layer names only those before it.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 17] = [
    "base",
    "exact",
    "model",
    "format",
    "certificate",
    "solve",
    "lemma",
    "claims",
    "bounds",
    "checks",
    "learn",
    "jobs",
    "report",
    "playground",
    "commands",
    "cli",
    "fuzz",
];
/// The layer of each name that the root of the crate has from one.
const EXPORTED: [(&str, &str); 3] = [("Error", "base"), ("ReadOptions", "format"), ("Analysis", "solve")];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let inside = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries(folder).flat_map(inside).filter(|path| path.extension().is_some_and(|end| end == "rs")).collect()
}

/// The names that a file of this layer takes from the root of the crate, and may not. Its unit tests may take any.
fn wrong_imports<'a>(layer: &str, text: &'a str) -> Vec<&'a str> {
    let place = |name: &str| {
        let name = EXPORTED.iter().find(|(item, _)| *item == name).map_or(name, |(_, layer)| layer);
        LAYERS.iter().position(|layer| *layer == name)
    };
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let paths =
        code.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| line.split("crate::").skip(1));
    let names = paths.map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap());
    names.filter(|name| place(name).is_none_or(|theirs| Some(theirs) > place(layer))).collect()
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    for layer in LAYERS {
        let mut files = sources(&root().join("src").join(layer));
        if layer == "checks" {
            files.extend(sources(&root().join(layer)));
        }
        for path in files.iter().filter(|path| !path.to_string_lossy().ends_with("tests.rs")) {
            let text = std::fs::read_to_string(path).unwrap();
            assert_eq!(wrong_imports(layer, &text), [""; 0], "in {}", path.display());
        }
    }
}

#[test]
fn an_import_against_the_order_is_seen() {
    assert_eq!(wrong_imports("certificate", "use crate::model::Model;\nuse crate::solve::plan;"), ["solve"]);
    assert_eq!(wrong_imports("model", "let a = crate::Analysis::new();\nuse crate::{base, cli};"), ["Analysis", ""]);
}

#[test]
fn the_source_holds_only_its_layers_and_two_files() {
    let is_known = |name: &str| LAYERS.contains(&name) || ["lib.rs", "main.rs"].contains(&name);
    for path in entries(&root().join("src")) {
        assert!(is_known(&path.file_name().unwrap().to_string_lossy()), "{}", path.display());
    }
}
