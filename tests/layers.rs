//! The table of modules in `docs/architecture.md` is a rule: imports go only to earlier rows.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// The row of each module, from the top.
fn rows(guide: &str) -> BTreeMap<&str, usize> {
    let table = guide.lines().skip_while(|line| !line.starts_with("| Module |")).skip(2);
    let cells = table.map_while(|line| line.split('|').nth(1));
    let names = cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row)));
    names.collect()
}

/// The Rust files at or under `path`, except those that hold only tests or their tools.
fn sources(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_stem().unwrap().to_str().unwrap();
    if name.ends_with("tests") || name == "rig" {
        Vec::new()
    } else if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| sources(entry.unwrap().path())).collect()
    } else {
        Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path.clone()))
    }
}

/// The first word of each path that starts at `crate::`, outside comments.
fn imports(source: &str) -> Vec<String> {
    let code = source.lines().map(|line| line.split("//").next().unwrap());
    let code = String::from_iter(code);
    let word = |text: &str| {
        String::from_iter(
            text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_'),
        )
    };
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        found.push(word(rest));
        let mut depth = 0;
        for (place, symbol) in rest.char_indices() {
            depth += i32::from(symbol == '{') - i32::from(symbol == '}');
            match (depth, symbol) {
                (..=0, _) => break,
                (1, '{' | ',') => found.push(word(&rest[place + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|name| !name.is_empty());
    found
}

#[test]
fn imports_are_found_in_groups_and_in_expressions() {
    let source = "use crate::{\n a::{b, c},\n d,\n};\nlet x = crate::e::f(g, h); // crate::i";
    assert_eq!(imports(source), ["a", "d", "e"]);
}

#[test]
fn every_module_has_a_row_and_imports_only_from_earlier_ones() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let guide = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let (rows, mut faults) = (rows(&guide), Vec::new());
    for path in fs::read_dir(root.join("src")).unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        let Some(row) = rows.get(module) else {
            faults.extend(
                (!["lib", "main"].contains(&module)).then(|| format!("{module} has no row")),
            );
            continue;
        };
        for file in sources(path.clone()) {
            for import in imports(&fs::read_to_string(&file).unwrap()) {
                if import != module && rows.get(&*import).is_some_and(|other| other >= row) {
                    faults.push(format!("{} imports {import}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_folders_of_the_command_line_import_only_from_earlier_ones() {
    let cli = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli");
    let folders = ["process", "flags", "render", "commands"];
    for (row, folder) in folders.iter().enumerate() {
        for file in sources(cli.join(folder)) {
            // Seen from inside `cli`, a path starts at `cli::`.
            let source = fs::read_to_string(&file).unwrap().replace("crate::", "");
            for import in imports(&source.replace("cli::", "crate::")) {
                assert!(!folders[row + 1..].contains(&&*import), "{file:?} imports {import}");
            }
        }
    }
}
