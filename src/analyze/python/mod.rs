//! Python source to the model.

mod definitions;
mod exports;
mod expressions;
mod lexer;
mod lower;
mod recover;
mod statements;
mod strings;
mod syntax;
mod tree;
mod workarounds;

use crate::model::{Module, Problem};
use recover::{Fault, SYNTAX_ERROR};
use syntax::Syntax;

pub use strings::clean_doc;
pub use tree::tree_of;

/// Lowering recurses once a level. CPython itself gives up far sooner.
const DEEPEST_NESTING: usize = 3000;

/// Fills in `module`, whose text is set.
pub fn analyze(module: &mut Module) {
    let text = std::mem::take(&mut module.text);
    let faults = match parse(&text, true) {
        Some((syntax, faults)) if syntax.depth() <= DEEPEST_NESTING => {
            module.comments = syntax.comments.clone();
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
    let syntax = Syntax::parse(bytes)?;
    if recover::is_sound(&syntax, bytes) || syntax.depth() > DEEPEST_NESTING {
        return Some((syntax, Vec::new()));
    }
    let lexed = lexer::lex(bytes);
    let mut patched = workarounds::apply(bytes, &lexed);
    let mut syntax = if patched == bytes { syntax } else { Syntax::parse(&patched)? };
    let mut faults = Vec::new();
    if syntax.first_error.is_some() && recovers {
        faults = recover::blank_bad_lines(&mut patched, &lexed);
        syntax = Syntax::parse(&patched)?;
    }
    if faults.is_empty() {
        faults = syntax
            .first_error
            .map_or_else(|| recover::overlooked_faults(&syntax, &patched), |at| vec![(at, SYNTAX_ERROR)]);
    }
    faults.sort_unstable();
    syntax.comments = lexed.comments;
    Some((syntax, faults))
}
