//! Sorts the parser's errors by what they do to its tree, and words them.

use super::syntax::{Syntax, span};
use ruff_python_parser::{ParseError, ParseErrorType};

/// A byte offset and an error message.
pub type Fault = (u32, &'static str);

pub const SYNTAX_ERROR: &str = "syntax error";

/// Whether `code` is Python but for slips such as the `...` in `f(a=1, ...)`.
pub fn is_readable(code: &str) -> bool {
    Syntax::parse(code).is_some_and(|syntax| syntax.errors().iter().all(spares_tree))
}

/// Whether Python rejects the code though its structure is plain.
pub fn spares_tree(error: &ParseError) -> bool {
    use ParseErrorType::*;
    matches!(
        error.error,
        NonDefaultParamAfterDefaultParam
            | PositionalAfterKeywordArgument
            | PositionalAfterKeywordUnpacking
            | InvalidArgumentUnpackingOrder
            | UnparenthesizedGeneratorExpression
            | ParamAfterVarKeywordParam
            | ExpectedKeywordParam
    ) || says(error, "Cannot have both 'except' and 'except*'")
}

fn says(error: &ParseError, start: &str) -> bool {
    matches!(&error.error, ParseErrorType::OtherError(message) if message.starts_with(start))
}

/// Whether a statement only ends too early, after which the parser goes on rightly.
pub fn lacks_part(error: &ParseError) -> bool {
    says(error, "Expected an indented block") || says(error, "Expected `except` or `finally`")
}

pub fn fault_of(syntax: &Syntax, error: &ParseError) -> Fault {
    let at = span(&error.location).start;
    match () {
        _ if says(error, "Expected an indented block") => (syntax.code_before(at), "missing indented block"),
        _ if lacks_part(error) => (syntax.code_before(at), "a `try` that ends without `except` or `finally`"),
        _ => (at, SYNTAX_ERROR),
    }
}
