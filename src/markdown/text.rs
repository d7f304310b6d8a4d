//! Code, table rows, and text made safe to show.

fn longest_run(text: &str, mark: char) -> usize {
    let runs = text.split(|character| character != mark).map(str::len);
    if text.contains(mark) { runs.max().unwrap_or(0) } else { 0 }
}

/// A code span.
pub fn code(text: &str) -> String {
    if !text.is_empty() && memchr::memchr2(b'`', b'\n', text.as_bytes()).is_none() && !text.starts_with(' ') {
        return ["`", text, "`"].concat();
    }
    let ticks = "`".repeat(longest_run(text, '`') + 1);
    format!("{ticks} {} {ticks}", text.replace('\n', " "))
}

/// `text` cut to `limit` characters, with an ellipsis if it was longer.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

pub fn short_code(text: &str, limit: usize) -> String {
    code(&shortened(text, limit))
}

/// A fenced block, without a final line end.
pub fn fenced(tag: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_run(text, '`').max(2) + 1);
    format!("{ticks}{tag}\n{text}\n{ticks}")
}

/// A table row from cells that are Markdown on one line.
pub fn row(cells: impl Iterator<Item = String>) -> String {
    let mut row = String::with_capacity(256);
    for cell in cells {
        row.extend(["| ", &if cell.contains('|') { cell.replace('|', "\\|") } else { cell }, " "]);
    }
    row + "|"
}

/// Makes control characters and direction overrides visible, so that they cannot affect a terminal or an editor.
pub fn without_controls(text: &str) -> std::borrow::Cow<'_, str> {
    let picture =
        |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ').unwrap_or(char::REPLACEMENT_CHARACTER);
    if text.contains(is_control) {
        text.chars().map(|c| if is_control(c) { picture(c) } else { c }).collect()
    } else {
        text.into()
    }
}

pub fn is_control(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
