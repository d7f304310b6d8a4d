//! Builds a file's syntax from that of its lines: nests them by indentation, and unfolds what their shapes folded.

use super::abridge::{Abridger, is_quote};
use super::shapes::nodes_of;
use super::syntax::{Entry, Field, Kind, Syntax};
use crate::model::Span;

/// CPython's own limit.
const MOST_LEVELS: usize = 100;

/// A block that is still open.
struct Level<'t> {
    indent: &'t [u8],
    /// How many open nodes lie around its statements.
    depth: usize,
    holds_cases: bool,
    /// The kind of its latest line.
    latest: Kind,
}

struct Assembly<'t> {
    text: &'t [u8],
    entries: Vec<Entry>,
    /// The statements, clauses and blocks that later lines may add to, outermost first.
    open: Vec<usize>,
    levels: Vec<Level<'t>>,
    /// The kind of the latest line, if a block must follow it.
    header: Option<Kind>,
    /// Where the latest line ends.
    end: u32,
}

/// What a parse of the whole text would give, sooner. None if anything in the text is faulty or odd.
pub fn parse_by_lines(text: &[u8]) -> Option<Syntax> {
    let mut entries = Vec::with_capacity(text.len() / 8);
    entries.push(Entry { kind: Kind::Other, field: Field::Other, span: Span::default(), end: 0 });
    let levels = vec![Level { indent: b"", depth: 1, holds_cases: false, latest: Kind::Other }];
    let mut assembly = Assembly { text, entries, open: vec![0], levels, header: None, end: 0 };
    let mut lines = Abridger::new(text);
    while let Some(indent) = lines.next_line() {
        assembly.indent_to(indent)?;
        assembly.add_line(&lines)?;
    }
    assembly.indent_to(b"")?;
    assembly.levels.pop().filter(Level::may_end)?;
    assembly.close_to(0);
    Some(Syntax { entries: assembly.entries, comments: lines.comments, ..Syntax::default() })
}

impl Level<'_> {
    fn may_end(&self) -> bool {
        !matches!(self.latest, Kind::Decorator | Kind::Try)
    }
}

impl<'t> Assembly<'t> {
    fn indent_to(&mut self, indent: &'t [u8]) -> Option<()> {
        if let Some(header) = self.header.take() {
            let is_deeper = indent.strip_prefix(self.levels.last()?.indent).is_some_and(|more| !more.is_empty());
            let (depth, holds_cases) = (self.open.len(), header == Kind::Match);
            self.levels.push(Level { indent, depth, holds_cases, latest: Kind::Other });
            return (is_deeper && self.levels.len() <= MOST_LEVELS).then_some(());
        }
        while self.levels.last()?.indent != indent {
            self.levels.pop().filter(Level::may_end)?;
        }
        Some(())
    }

    fn close_to(&mut self, depth: usize) {
        for at in self.open.drain(depth..) {
            (self.entries[at].end, self.entries[at].span.end) = (self.entries.len() as u32, self.end);
        }
    }

    /// Whether a line of `kind` adds to the latest statement. None if it may not stand here at all.
    fn continues(&self, level: &Level, kind: Kind) -> Option<bool> {
        let statement = self.open.get(level.depth).map(|&at| self.entries[at].kind);
        let fits = match (level.latest, kind) {
            (Kind::Decorator, _) => matches!(kind, Kind::Decorator | Kind::Function | Kind::Class),
            (latest, Kind::Elif) => matches!(latest, Kind::If | Kind::Elif),
            (latest, Kind::Else) => matches!(latest, Kind::If | Kind::Elif | Kind::For | Kind::While | Kind::Except),
            (latest, Kind::Except) => matches!(latest, Kind::Try | Kind::Except),
            (latest, Kind::Finally) => statement == Some(Kind::Try) && latest != Kind::Finally,
            _ => return level.may_end().then_some(false),
        };
        fits.then_some(true)
    }

    fn add_line(&mut self, line: &Abridger) -> Option<()> {
        let level = self.levels.last()?;
        let nodes = nodes_of(&line.shape, level.holds_cases)?;
        let (kind, span) = (nodes.first()?.kind, line.original(Span::new(0, line.shape.len()))?);
        let continues = self.continues(level, kind)?;
        self.close_to(level.depth + usize::from(continues));
        if kind == Kind::Decorator && !continues {
            self.open.push(self.entries.len());
            self.entries.push(Entry { kind: Kind::Decorated, field: Field::Other, span, end: 0 });
        }
        let first = self.entries.len();
        self.add_nodes(&nodes, line)?;
        if continues && matches!(kind, Kind::Function | Kind::Class) {
            self.entries[first].field = Field::Definition;
        }
        let opens_block = line.shape.ends_with(b":");
        if opens_block {
            self.open.extend([first, self.entries.len() - 1]);
        } else if matches!(kind, Kind::If | Kind::For | Kind::While | Kind::Try) {
            self.open.push(first);
        }
        (self.header, self.end) = (opens_block.then_some(kind), span.end);
        self.levels.last_mut()?.latest = kind;
        Some(())
    }

    fn add_nodes(&mut self, nodes: &[Entry], line: &Abridger) -> Option<()> {
        // Of each node that is still open: where its descendants end among `nodes`, and its new position.
        let mut open: smallvec::SmallVec<[(u32, usize); 16]> = Default::default();
        for (node, following) in nodes.iter().zip(1..) {
            let span = line.original(node.span)?;
            if node.kind == Kind::Identifier {
                self.unfold(span, node.field, open.last().map(|&(_, parent)| self.entries[parent].kind))?;
            } else {
                let is_string = node.kind == Kind::Literal && is_quote(self.text[span.end as usize - 1]);
                open.push((node.end, self.entries.len()));
                self.entries.push(Entry { span, kind: if is_string { Kind::String } else { node.kind }, ..*node });
            }
            while let Some(&(_, closed)) = open.last().filter(|(end, _)| *end == following) {
                self.entries[closed].end = self.entries.len() as u32;
                open.pop();
            }
        }
        Some(())
    }

    /// Adds the nodes of `a`, `a.b` or `key=a.b`. None if that may not stand where a name does.
    fn unfold(&mut self, span: Span, field: Field, parent: Option<Kind>) -> Option<()> {
        let (written, position) = (&self.text[span.range()], self.entries.len());
        let around = |at: usize| {
            (Span { end: span.start + at as u32, ..span }, Span { start: span.start + at as u32 + 1, ..span })
        };
        self.entries.push(Entry { kind: Kind::Identifier, field, span, end: position as u32 + 1 });
        let (kind, (left, right), fields) = match written.iter().position(|it| matches!(it, b'=' | b'.')) {
            None => return Some(()),
            Some(at) if written[at] == b'=' && parent == Some(Kind::ArgumentList) => {
                (Kind::Keyword, around(at), [Field::Name, Field::Value])
            }
            Some(at) if written[at] == b'.' && field != Field::Name => {
                (Kind::Attribute, around(written.iter().rposition(|&it| it == b'.')?), [Field::Other; 2])
            }
            Some(_) => return None,
        };
        self.unfold(left, fields[0], None)?;
        self.unfold(right, fields[1], None)?;
        (self.entries[position].kind, self.entries[position].end) = (kind, self.entries.len() as u32);
        Some(())
    }
}
