//! Tables in a docstring: reStructuredText's grid and simple ones, and Markdown's.

use crate::analyze::docstring::without_margin;
use crate::prelude::*;
use unicode_width::UnicodeWidthChar;

pub(super) type Rows = Vec<Vec<String>>;

/// The table that starts at the first line, and the number of lines that it takes. None also where cells span columns.
pub(super) fn table_at(lines: &[&str]) -> Option<(Rows, usize)> {
    let first = lines[0].trim();
    let drawn = || lines.iter().take_while(|line| line.trim_start().starts_with(['+', '|'])).count();
    let (rows, len) = match first.chars().next()? {
        '+' if is_made_of(first, "+-=") => (grid(&without_margin(&lines[..drawn()]))?, drawn()),
        '|' if lines.get(1).is_some_and(|rule| is_made_of(rule, "|-: ") && rule.contains('-')) => {
            let cells = |line: &&str| line.trim().trim_matches('|').split('|').map(|it| it.trim().to_owned()).collect();
            (chain(&lines[..1], lines.get(2..drawn())?).map(cells).collect(), drawn())
        }
        '=' if is_made_of(first, "= ") && first.contains(' ') => simple(lines)?,
        _ => return None,
    };
    (rows.len() > 1 && rows.iter().map(Vec::len).all_equal()).then_some((rows, len))
}

/// The body of a `list-table` directive.
pub(super) fn list_table(lines: &[&str]) -> Option<Rows> {
    let mut rows = Rows::new();
    for line in lines.iter().filter(|line| !line.is_empty()) {
        let row = line.strip_prefix('*');
        rows.extend(row.map(|_| Vec::new()));
        let (text, cells) = (row.unwrap_or(line).trim(), rows.last_mut()?);
        match text.strip_prefix("- ").or((text == "-").then_some("")) {
            Some(start) => cells.push(start.to_owned()),
            None => cells.last_mut()?.extend([" ", text]),
        }
    }
    (rows.len() > 1 && rows.iter().map(Vec::len).all_equal()).then_some(rows)
}

fn is_made_of(line: &str, signs: &str) -> bool {
    !line.trim().is_empty() && line.trim().chars().all(|c| signs.contains(c))
}

/// The text of `line` from each of `starts` to the next.
fn cut(line: &str, starts: &[usize]) -> Vec<String> {
    let ends = starts.iter().skip(1).copied().chain([usize::MAX]);
    let placed =
        || line.chars().scan(0, |column, c| Some((std::mem::replace(column, *column + c.width().unwrap_or(1)), c)));
    let cell = |(&start, end): (&usize, usize)| {
        placed().filter(|(at, _)| (start..end).contains(at)).map(|(_, c)| c).collect::<String>()
    };
    starts.iter().zip(ends).map(cell).collect()
}

fn add_line(row: &mut [String], cells: Vec<String>) {
    for (whole, part) in row.iter_mut().zip(cells) {
        *whole = format!("{whole} {}", part.trim()).trim().to_owned();
    }
}

fn grid(lines: &[&str]) -> Option<Rows> {
    let starts = lines[0].match_indices('+').map(|(at, _)| at).collect_vec();
    let mut rows = Rows::new();
    for (above, line) in lines.iter().tuple_windows().filter(|(_, line)| !is_made_of(line, "+-=")) {
        let mut cells: Vec<String> =
            cut(line, &starts).iter().map(|it| it.strip_prefix('|').map(str::to_owned)).collect::<Option<_>>()?;
        cells.pop().filter(String::is_empty)?;
        rows.extend(is_made_of(above, "+-=").then(|| vec![String::new(); cells.len()]));
        add_line(rows.last_mut()?, cells);
    }
    Some(rows)
}

fn simple(lines: &[&str]) -> Option<(Rows, usize)> {
    let is_last = |&at: &usize| lines[at] == lines[0] && lines.get(at + 1).is_none_or(|next| next.is_empty());
    let last = (1..lines.len()).find(is_last)?;
    let starts =
        lines[0].match_indices('=').map(|(at, _)| at).filter(|&at| !lines[0][..at].ends_with('=')).collect_vec();
    let mut rows = Rows::new();
    for line in lines[1..last].iter().filter(|line| !line.is_empty() && !is_made_of(line, "=- ")) {
        let cells = cut(line, &starts);
        let is_in_columns = line.chars().take(starts[0]).all(|c| c == ' ')
            && cells.iter().tuple_windows().all(|(cell, next)| next.is_empty() || cell.ends_with(' '));
        is_in_columns.then_some(())?;
        rows.extend((rows.is_empty() || !cells[0].trim().is_empty()).then(|| vec![String::new(); cells.len()]));
        add_line(rows.last_mut()?, cells);
    }
    Some((rows, last + 1))
}
