//! The folders of `src/` use each other only as the table in docs/architecture.md allows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::*;

/// Each folder of the table, with the folders that it may use.
fn allowed_by(page: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut allowed = BTreeMap::new();
    let table = page.lines().skip_while(|line| !line.ends_with("| may use |"));
    for row in table.skip(2).take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let ["", folder, _job, may_use, ""] = cells[..] else { panic!("not three columns: {row}") };
        let quoted = may_use.split('`').skip(1).step_by(2);
        let mut folders: BTreeSet<_> = quoted.map(|name| name.trim_end_matches('/')).collect();
        if may_use.contains("all above") {
            folders.extend(allowed.keys());
        }
        allowed.insert(folder.trim_matches(['`', '/']), folders);
    }
    allowed
}

/// The top-level names that `code` reaches, from a module `depth` levels below the crate's root.
fn reached_by(code: &str, depth: usize) -> BTreeSet<String> {
    let from_root =
        Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth},}})(\w+|\{{)")).unwrap();
    let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let mut names = BTreeSet::new();
    for found in from_root.captures_iter(&code) {
        match &found[1] {
            "{" => names.extend(first_names_of_group(&code[found.get(0).unwrap().end()..])),
            name => names.extend([name.to_owned()]),
        }
    }
    names
}

/// `a` and `d`, from `a::{b, c}, d}`.
fn first_names_of_group(group: &str) -> Vec<String> {
    let (mut outermost, mut nesting) = (String::new(), 0);
    for c in group.chars() {
        match c {
            '}' if nesting == 0 => break,
            '{' => nesting += 1,
            '}' => nesting -= 1,
            _ if nesting == 0 => outermost.push(c),
            _ => {}
        }
    }
    let paths = outermost.split(',').map(str::trim);
    paths.filter_map(|path| path.split([':', ' ']).next()).map(str::to_owned).collect()
}

#[test]
fn each_folder_uses_only_what_the_architecture_page_allows() {
    let page = fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let (allowed, src) = (allowed_by(&page), project().join("src"));
    let mut breaches = BTreeSet::new();
    for entry in WalkDir::new(&src).min_depth(2) {
        let entry = entry.unwrap();
        let file = entry.path().strip_prefix(&src).unwrap();
        if file.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let folder = file.iter().next().unwrap().to_str().unwrap();
        let Some(may_use) = allowed.get(folder) else {
            breaches.insert(format!("{folder}/ has no row"));
            continue;
        };
        let depth = entry.depth() - usize::from(file.ends_with("mod.rs"));
        for name in reached_by(&fs::read_to_string(entry.path()).unwrap(), depth) {
            let is_folder = allowed.contains_key(name.as_str());
            if is_folder && name != folder && !may_use.contains(name.as_str()) {
                breaches.insert(format!("{} uses {name}/", file.display()));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn every_way_to_name_a_folder_is_seen() {
    let code = "use crate::a::X;\nuse crate::{b::{y, z}, c};\n// crate::no\nsuper::super::d::f(super::near);";
    assert_eq!(Vec::from_iter(reached_by(code, 2)), ["a", "b", "c", "d"]);
}
