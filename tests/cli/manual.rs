//! The README and the pages under `docs/`, against the product.

use crate::sandbox::*;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::path::{Path, PathBuf};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn manual() -> Vec<(PathBuf, String)> {
    let docs = Path::new(CHECKOUT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain([Path::new(CHECKOUT).join("README.md")]).map(|path| (path.clone(), read(&path))).collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// The text inside each element that `is_wanted` accepts.
fn texts_of(markdown: &str, is_wanted: impl Fn(&Tag) -> bool) -> Vec<String> {
    let (mut texts, mut is_inside) = (Vec::<String>::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(tag) if is_wanted(&tag) => {
                is_inside = true;
                texts.push(String::new());
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Heading(_)) => is_inside = false,
            Event::Text(text) | Event::Code(text) if is_inside => texts.last_mut().unwrap().push_str(&text),
            _ => {}
        }
    }
    texts
}

fn blocks(markdown: &str, language: &str) -> Vec<String> {
    texts_of(markdown, |tag| matches!(tag, Tag::CodeBlock(CodeBlockKind::Fenced(info)) if **info == *language))
}

#[test]
fn each_console_block_is_what_the_example_project_prints() {
    let project = Sandbox::new("--- libdoc.toml\n");
    project.sh(&format!("cp -R '{CHECKOUT}/examples/tinylm/.' . && git init --quiet"));
    project.commit();
    let mut count = 0;
    for (path, text) in manual() {
        for block in blocks(&text, "console") {
            for (command, shown) in block.split("$ ").skip(1).map(|it| it.split_once('\n').unwrap()) {
                let printed = project.sh(&command.replace("-C examples/tinylm ", "")).stdout;
                // A line of `…` stands for what is left out.
                let mut rest = printed.as_str();
                for part in shown.trim_end().split('…').map(str::trim) {
                    let after = rest.split_once(part).map(|(_, after)| after);
                    rest = after.unwrap_or_else(|| panic!("{}: `{command}` prints\n{printed}", path.display()));
                }
                count += 1;
            }
        }
    }
    assert!(count >= 7, "only {count} commands were found");
}

#[test]
fn the_readme_quotes_a_real_page() {
    let page = visible(&read(&Path::new(CHECKOUT).join("examples/tinylm/Library/tinylm/model.py.md")));
    let readme = read(&Path::new(CHECKOUT).join("README.md"));
    let quoted: Vec<&str> = readme.lines().filter_map(|line| line.strip_prefix('>')).map(str::trim_start).collect();
    let quote = visible(&quoted.join("\n"));
    assert!(quote.lines().count() > 5, "{quote}");
    assert_has(&page, &quote.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn no_link_is_dead() {
    let slug = |heading: String| {
        heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    for (path, text) in manual() {
        for event in Parser::new(&text) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || {
                let headings = texts_of(&read(&target), |tag| matches!(tag, Tag::Heading { .. }));
                headings.into_iter().map(slug).any(|it| it == anchor)
            };
            let is_alive = file.contains("://") || (target.exists() && (anchor.is_empty() || has_anchor()));
            assert!(is_alive, "{}: {dest_url}", path.display());
        }
    }
}
