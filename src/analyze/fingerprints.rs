//! Divides a source among its symbols and other statements, line by line, and hashes each part.

use crate::model::*;
use crate::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'m> {
    Symbol(&'m str),
    /// By the line on which it starts.
    Statement(usize),
}

#[derive(Default)]
struct Texts {
    symbol: Option<SymbolId>,
    code: String,
    doc: String,
    text: String,
}

/// The positions of the lines that `span` touches.
fn lines_of(module: &Module, span: Span) -> Range<usize> {
    module.line_at(span.start) as usize - 1..module.line_at(span.end.saturating_sub(1).max(span.start)) as usize
}

/// An attribute is part of its class.
fn has_own_part(symbol: &Symbol) -> bool {
    !symbol.is_local && (symbol.parent.is_none() || symbol.kind.is_definition())
}

/// The innermost symbol of each line. Of several that share a line, the first has it.
fn owners(module: &Module) -> Vec<Option<SymbolId>> {
    let mut owners = vec![None; module.line_starts.len()];
    for id in module.symbol_ids().filter(|&id| has_own_part(&module[id])) {
        let (lines, parent) = (lines_of(module, module[id].span), module[id].parent);
        let is_on_header = parent.is_some_and(|parent| module[parent].line as usize == lines.start + 1);
        owners[lines].iter_mut().filter(|owner| **owner == parent && !is_on_header).for_each(|owner| *owner = Some(id));
    }
    owners
}

/// The text with blanks for its comments and docstrings.
fn only_code(module: &Module) -> String {
    let docstrings = module.symbols.iter().filter(|symbol| symbol.item.is_none()).filter_map(|symbol| symbol.doc_span);
    let bare_strings = module.statements.iter().filter_map(|statement| match statement.kind {
        StatementKind::Expression(expr) if !module.language.conventions().has_braces => {
            module.plain_text(expr).map(|_| statement.span)
        }
        _ => None,
    });
    let mut bytes = module.text.clone().into_bytes();
    for expr in module.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Text(_))) {
        // A mark at each line end keeps the string's blank lines and trailing spaces.
        bytes[expr.span.range()].iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\\');
    }
    chain!(module.comments.iter().copied(), docstrings, bare_strings).for_each(|span| bytes[span.range()].fill(b' '));
    String::from_utf8(bytes).unwrap_or_default()
}

/// The lines of [`only_code`]. None for those that are blank outside a string.
fn code_lines<'c>(module: &Module, code: &'c str) -> Vec<Option<&'c str>> {
    let ends = module.line_starts.iter().skip(1).map(|&start| start as usize).chain([code.len()]);
    let line = |(&start, end): (&u32, usize)| code.get(start as usize..end).map(str::trim_ascii_end);
    module.line_starts.iter().zip(ends).map(|range| line(range).filter(|line| !line.is_empty())).collect()
}

/// The part of each line. Comments and blank lines go with the code below them, so that a new definition changes no other.
fn parts<'m>(module: &'m Module, owners: &[Option<SymbolId>], code: &[Option<&str>]) -> Vec<Part<'m>> {
    let mut is_end = vec![false; owners.len()];
    let mut is_code = code.iter().map(Option::is_some).collect_vec();
    for span in module.statements.iter().map(|it| it.span).chain(module.imports.iter().map(|it| it.span)) {
        is_end[lines_of(module, span).end - 1] = true;
        is_code[lines_of(module, span)].fill(true);
    }
    let (mut parts, mut start) = (Vec::with_capacity(owners.len()), 0);
    for line in (0..owners.len()).filter(|&line| is_code[line]) {
        let part = owners[line].map_or(Part::Statement(start), |id| Part::Symbol(&module[id].name));
        parts.resize(line + 1, part);
        if is_end[line] || owners[line].is_some() {
            start = line + 1;
        }
    }
    parts.resize(owners.len(), Part::Statement(start));
    parts
}

/// The definition that stands directly before `id` in its scope, where the page does not show their order.
fn hidden_predecessor(module: &Module, id: Option<SymbolId>, previous: Option<SymbolId>) -> Option<&str> {
    let parent = id.and_then(|id| module[id].parent);
    let sibling = &module[module.nesting(previous).find(|&other| module[other].parent == parent)?];
    let is_class = |symbol: &Symbol| symbol.kind == SymbolKind::Class && symbol.form() != Form::Impl;
    let is_shown = id.is_some_and(|id| module[id].kind.is_function() || (is_class(&module[id]) && is_class(sibling)));
    (sibling.kind.is_definition() && !is_shown).then_some(&sibling.name)
}

pub fn fingerprints(module: &Module) -> Vec<PackedFingerprint> {
    let (owners, blanked) = (owners(module), only_code(module));
    let code = code_lines(module, &blanked);
    let mut texts = IndexMap::<Part, Texts>::default();
    let (mut previous, mut lines) = (None, whole_lines(&module.text).enumerate().peekable());
    for run in parts(module, &owners, &code).chunk_by(|a, b| a == b) {
        let Some(&(first, _)) = lines.peek() else { break };
        let end = module.line_starts.get(first + run.len()).map_or(module.text.len(), |&end| end as usize);
        let texts = texts.entry(run[0]).or_default();
        texts.symbol = owners[first + run.len() - 1].filter(|_| matches!(run[0], Part::Symbol(_)));
        let size = end - module.line_starts[first] as usize;
        texts.text.reserve(size);
        texts.code.reserve(size);
        for (line, text) in lines.by_ref().take(run.len()) {
            texts.text.push_str(text);
            let Some(code) = code[line] else { continue };
            texts.code.extend([code, "\n"]);
            // Moving a statement past a definition is an edit too, though no part's own text changes.
            if !module.nesting(previous).any(|id| Some(id) == owners[line]) {
                texts.text.extend(hidden_predecessor(module, owners[line], previous));
            }
            previous = owners[line];
        }
    }
    for symbol in module.symbols.iter().filter(|symbol| !symbol.is_local) {
        let owner = symbol.parent.filter(|_| !has_own_part(symbol)).map_or(symbol, |class| &module[class]);
        texts.get_mut(&Part::Symbol(&owner.name)).into_iter().for_each(|texts| texts.doc.extend(symbol.doc.as_deref()));
    }
    if let Some(doc) = module.doc.as_ref().or(module.late_doc.as_ref())
        && let Some((_, first)) = texts.iter_mut().find(|(part, _)| matches!(part, Part::Statement(_)))
    {
        first.doc.push_str(doc);
    }
    fn hash<const N: usize>(text: &str) -> Option<[u8; N]> {
        (!text.is_empty()).then(|| short_hash(text))
    }
    let mut is_after_import = true;
    let fingerprint = |Texts { symbol, code, doc, text }| {
        let is_import = ["import ", "from ", "use ", "pub use "].iter().any(|word| code.trim_start().starts_with(word));
        let is_apart = std::mem::replace(&mut is_after_import, is_import) || is_import || text.starts_with('\n');
        PackedFingerprint {
            symbol,
            code: hash(&code),
            doc: hash(&doc),
            text: hash(&text),
            continues_paragraph: !is_apart,
        }
    };
    texts.into_values().map(fingerprint).collect()
}

#[cfg(test)]
mod tests {
    use crate::analyze::analyze_source;
    use crate::model::{Difference::*, *};
    use proptest::prelude::*;

    const SOURCE: &str = "\"\"\"Doc.\"\"\"\nimport a\n\nLIMIT = 1\n\n\nclass C:\n    size = 2\n\n    def m(self):\n        \"\"\"Text.\"\"\"\n        return '''x\ny'''\n\n\ndef f():\n    return 3\n";

    fn of(text: &str) -> Vec<Fingerprint> {
        analyze_source(Language::Python, text.as_bytes()).fingerprints()
    }

    #[test]
    fn an_edit_changes_the_fingerprint_of_its_own_part_only() {
        for (old, new, expected) in [
            ("return 3", "return 4", Some(("f", Code))),
            ("x\ny", "x\n\ny", Some(("C.m", Code))),
            ("Text.", "Words.", Some(("C.m", Documentation))),
            ("Doc.", "Words.", Some(("", Documentation))),
            ("size = 2", "size = 5", Some(("C", Code))),
            ("class C:", "class C(B):", Some(("C", Code))),
            ("import a", "import b", Some(("", Code))),
            ("def f", "def g():\n    pass\n\n\ndef f", Some(("g", Added))),
            ("def f", "# A comment.\ndef f", None),
            ("return 3", "# So.\n    return 3  # Three.", None),
        ] {
            let (before, after) = (of(SOURCE), of(&SOURCE.replace(old, new)));
            assert_eq!(differences(&before, &after), Vec::from_iter(expected), "{new}");
            assert_eq!(after.iter().filter(|part| !before.contains(part)).count(), 1, "{new}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn any_edit_changes_a_fingerprint(at in 0..=SOURCE.len(), text in "[ \n#a(\"é]{1,3}") {
            let edited = [&SOURCE[..at], &text, &SOURCE[at..]].concat();
            prop_assert_ne!(source_hash(&of(SOURCE)), source_hash(&of(&edited)));
        }
    }
}
