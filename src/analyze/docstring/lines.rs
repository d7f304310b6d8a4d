//! Indentation and blank lines.

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Strips the lines' common indentation and trailing whitespace.
pub fn without_margin<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let margin = lines.iter().filter(|line| !is_blank(line)).map(|line| indent_of(line)).min().unwrap_or(0);
    lines.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect()
}

pub fn dedent(lines: &[&str]) -> String {
    without_margin(lines).join("\n").trim_matches('\n').to_owned()
}

/// Joins `head` and its continuation lines.
pub fn continued(head: &str, rest: &[&str]) -> String {
    let gap = if rest.first().is_some_and(|line| is_blank(line)) { "\n\n" } else { "\n" };
    format!("{}{gap}{}", head.trim(), dedent(rest)).trim_matches('\n').to_owned()
}
