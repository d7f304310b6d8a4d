//! Python source to the model.

mod abridge;
mod assemble;
mod definitions;
mod exports;
mod expressions;
mod lexer;
mod lower;
mod mend;
mod recover;
mod shapes;
mod statements;
mod strings;
mod syntax;

use crate::model::{Module, Problem};
use recover::{Fault, SYNTAX_ERROR};
use syntax::Syntax;

pub use strings::clean_doc;

/// Lowering recurses once a level. CPython itself gives up far sooner.
const DEEPEST_NESTING: usize = 3000;

/// Fills in `module`, whose text is set.
pub fn analyze(module: &mut Module) {
    let text = std::mem::take(&mut module.text);
    let faults = match parse(&text, true) {
        Some((syntax, faults)) if syntax.depth() <= DEEPEST_NESTING => {
            module.comments = syntax.comments.clone().into();
            lower::lower(&text, &syntax, module);
            faults
        }
        _ => {
            let message =
                format!("code nested more than {DEEPEST_NESTING} levels deep; simplify it or exclude the file");
            module.problems.push(Problem::whole_file(message));
            Vec::new()
        }
    };
    module.text = text;
    for (offset, cause) in faults {
        let problem = Problem::at(module.line_at(offset), cause);
        if !module.problems.iter().any(|known| known.line == problem.line) && module.problems.len() < 20 {
            module.problems.push(problem);
        }
    }
    exports::mark_exports(module);
}

/// Whether `code` is valid Python.
pub fn is_valid(code: &str) -> bool {
    parse(code, false).is_some_and(|(_, faults)| faults.is_empty())
}

/// Finding every bad line takes a parse of each, so it is done only if `recovers`.
fn parse(text: &str, recovers: bool) -> Option<(Syntax, Vec<Fault>)> {
    let bytes = text.as_bytes();
    assemble::parse_by_lines(bytes).map(|syntax| (syntax, Vec::new())).or_else(|| parse_whole(bytes, recovers))
}

fn parse_whole(bytes: &[u8], recovers: bool) -> Option<(Syntax, Vec<Fault>)> {
    let syntax = Syntax::parse(bytes)?;
    if syntax.depth() > DEEPEST_NESTING || recover::is_sound(&syntax, bytes) {
        return Some((syntax, Vec::new()));
    }
    let lexed = lexer::lex(bytes);
    let mut mended = mend::mend(bytes, &lexed);
    let mut syntax = if mended == bytes { syntax } else { Syntax::parse(&mended)? };
    let mut faults = Vec::new();
    if syntax.first_error.is_some() && recovers {
        faults = recover::blank_bad_lines(&mut mended, &lexed);
        syntax = Syntax::parse(&mended)?;
    }
    if faults.is_empty() {
        faults = syntax
            .first_error
            .map_or_else(|| recover::overlooked_faults(&syntax, &mended), |at| vec![(at, SYNTAX_ERROR)]);
    }
    faults.sort_unstable();
    syntax.comments = lexed.comments;
    Some((syntax, faults))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::select;

    const OPERANDS: [&str; 28] = [
        "a.b.type",
        "inner(key=a.b, flag=True, other=c)",
        "a.b[c.d].e.f",
        "f(x).a.b",
        "match.group",
        "await a.b",
        "value",
        "None",
        "print",
        "match",
        "1.e10",
        "1.5e-3",
        "2..real",
        "0x_FF",
        "größe",
        "''",
        "'a'.join",
        "'it\\'s # so'",
        "rb'\\\\'",
        "\"\"\"a\n\"b\" \"\"\"",
        "f'{name!r:>{width}} {table['key']}'",
        "'one' f'{{ {a.b} }}' 'two'",
        "f'{a} and {b.c}' ''",
        "'one''two'",
        "lambda item=1: item",
        "a = = b",
        "'open",
        "1 2",
    ];
    const JOINTS: [&str; 7] =
        [", ", ",\n        ", ",  # it's (open\n        ", ",\n        #\n        ", ", \\\n      ", ", not ", ", -"];

    /// A line, and whether the next one is indented further.
    const LINES: [(&str, bool); 22] = [
        ("if a.b:", true),
        ("if a: b()", false),
        ("elif c:  # why", true),
        ("else:", true),
        ("else: d = 1", false),
        ("for a, b in c:", true),
        ("try:", true),
        ("except A as b:", true),
        ("finally: pass", false),
        ("with a as b, c:", true),
        ("match a:", true),
        ("case A(b=c.d) | 'e' if f:", true),
        ("case = 1", false),
        ("@a.b(c)", false),
        ("async def f(a, *, b: c.d = 1) -> e:", true),
        ("class A(B): 'doc'", false),
        ("class A:", true),
        ("a = b; c.d += 1", false),
        ("'''doc'''", false),
        ("from .a import (b as c,\n d)", false),
        ("return a", false),
        ("pass\n# aside\n", false),
    ];

    fn lowered(text: &str, syntax: &Syntax) -> String {
        let mut module = crate::analyze::analyze_text(crate::model::Language::Python, String::new(), None);
        lower::lower(text, syntax, &mut module);
        format!("{module:?} {:?}", syntax.comments)
    }

    fn by_lines_and_whole(text: &str) -> [Option<String>; 2] {
        let whole = parse_whole(text.as_bytes(), false).filter(|(_, faults)| faults.is_empty());
        [assemble::parse_by_lines(text.as_bytes()), whole.map(|(it, _)| it)].map(|it| Some(lowered(text, &it?)))
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn a_line_means_what_its_shape_does(parts in prop::collection::vec((select(&OPERANDS[..]), select(&JOINTS[..])), 0..5)) {
            let list: String = parts.iter().flat_map(|(operand, joint)| [*operand, *joint]).collect();
            let [by_lines, whole] = by_lines_and_whole(&format!("from __future__ import annotations\nasync def work(first):  # why\n    return call({list}last)\n    # after\n"));
            prop_assert_eq!(by_lines, whole);
        }

        #[test]
        fn lines_nest_as_the_grammar_nests_them(lines in prop::collection::vec((select(&LINES[..]), 0..4usize), 0..6)) {
            let (mut text, mut depth, mut opens_block) = (String::new(), 0usize, false);
            for ((line, is_header), dedent) in lines {
                if opens_block && dedent > 1 {
                    text += &format!("{}work()\n", "  ".repeat(depth));
                }
                depth = depth.saturating_sub(dedent.saturating_sub(1));
                text += &format!("{}{line}\n", "  ".repeat(depth));
                (depth, opens_block) = (depth + usize::from(is_header), is_header);
            }
            let [by_lines, whole] = by_lines_and_whole(&format!("{text}{}last()", "  ".repeat(depth)));
            // The grammar lets a `try` go without a handler, which only the whole parse may overlook.
            prop_assert!(by_lines == whole || (by_lines.is_none() && text.contains("try:")), "{text}");
        }
    }
}
