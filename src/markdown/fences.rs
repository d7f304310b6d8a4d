/// Tracks fenced code blocks, line by line.
#[derive(Default)]
pub struct Fences {
    open: Option<(char, usize)>,
}

impl Fences {
    /// Takes the next line, and tells whether it belongs to a fenced block, the fences included.
    pub fn is_code(&mut self, line: &str) -> bool {
        let text = line.trim_start_matches(' ');
        let mark = text.chars().next().filter(|c| matches!(c, '`' | '~') && line.len() - text.len() < 4);
        let split = mark.map(|mark| (mark, text.trim_start_matches(mark)));
        let fence = split.map(|(mark, rest)| (mark, text.len() - rest.len(), rest)).filter(|(_, len, _)| *len >= 3);
        match (self.open, fence) {
            (Some((open, width)), Some((mark, len, rest)))
                if mark == open && len >= width && rest.trim().is_empty() =>
            {
                self.open = None
            }
            (None, Some((mark, len, rest))) if mark == '~' || !rest.contains('`') => self.open = Some((mark, len)),
            (open, _) => return open.is_some(),
        }
        true
    }

    /// The line that would close the block that is still open.
    pub fn closing(&self) -> Option<String> {
        self.open.map(|(mark, len)| mark.to_string().repeat(len))
    }
}
