//! Python source to the model.

mod definitions;
mod errors;
mod exports;
mod expressions;
mod lexer;
mod lower;
mod recover;
mod statements;
mod strings;
mod syntax;
mod tree;

use crate::model::{Module, Problem};
use syntax::{DEEPEST_NESTING, Syntax};

pub use errors::is_readable;
pub use strings::clean_doc;
pub use tree::tree_of;

/// Fills in `module`, whose text is set.
pub fn analyze(module: &mut Module) {
    let text = std::mem::take(&mut module.text);
    let faults = match recover::parse(&text) {
        Some((syntax, comments, faults)) => {
            module.comments = comments;
            lower::lower(&text, &syntax, module);
            faults
        }
        None => {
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
    Syntax::parse(code).is_some_and(|syntax| syntax.errors().is_empty())
}
