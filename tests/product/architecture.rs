//! The folders of `src` import one way, in the order of `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project_file;

/// What only these folders may name.
const OWNERS: [(&str, &str); 2] = [("tch::", "engine"), ("egg::", "algebra")];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|ending| *ending == "rs").map(|_| path.to_owned())),
    }
}

/// Without its comments and its tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let product = text.split("mod tests {").next().filter(|_| !path.ends_with("tests.rs")).unwrap_or_default();
    product.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let root = fs::read_to_string(project_file("src/lib.rs")).unwrap();
    let order: Vec<_> = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let mut imports = 0;
    for (place, folder) in order.iter().enumerate() {
        for path in sources(&project_file("src").join(folder)) {
            let code = code(&path);
            for import in code.split("crate::").skip(1) {
                imports += 1;
                let name = import.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                assert!(order[..=place].contains(&name), "{} imports {name}", path.display());
                assert!(name != "engine" || !["model", "report", "cli"].contains(folder), "{} trains", path.display());
            }
            assert!(OWNERS.iter().all(|(name, owner)| owner == folder || !code.contains(name)), "{}", path.display());
        }
    }
    assert!(imports > 300);
}
