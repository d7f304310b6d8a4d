//! The model and every page of two small projects. The `dump` shows which stage a difference comes from.

use crate::sandbox::*;

fn check(name: &str, files: &str) {
    let project = Sandbox::documented(files);
    insta::assert_snapshot!(format!("{name}-dump"), project.sh("libdoc dump").stdout);
    for page in project.sh("git ls-files Library").stdout.lines() {
        let text = project.read(page);
        // The marker's hashes would make every change to a template a change to all snapshots.
        let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("<!-- libdoc:page")).collect();
        insta::assert_snapshot!(page.replace("Library", name).replace('/', "-"), lines.join("\n"));
    }
}

#[test]
fn python() {
    check("python", include_str!("../fixtures/projects/python.txt"));
}

#[test]
fn rust() {
    check("rust", include_str!("../fixtures/projects/rust.txt"));
}
