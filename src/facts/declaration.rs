//! What a definition says about itself. It takes one file and no index, so two versions can be compared cheaply.

use super::conditions::Conditions;
use crate::analyze;
use crate::facts::prelude::*;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct Code<'m> {
    /// With its line breaks and comments.
    pub written: Cow<'m, str>,
    pub one_line: String,
}

impl<'m> Code<'m> {
    /// A span leaves out grouping brackets. They are put back where the text needs them to run over several lines.
    pub(super) fn new(module: &'m Module, expr: ExprId) -> Self {
        let text = module.source(expr);
        let needs_brackets = text.contains('\n')
            && !module.language.conventions().has_braces
            && text_before(module, expr).ends_with('(')
            && !analyze::is_valid(module.language, &format!("_ = {text}"));
        let written = if needs_brackets { format!("({text})").into() } else { text.into() };
        Code { written, one_line: module.quote(expr) }
    }
}

fn text_before(module: &Module, expr: ExprId) -> &str {
    module.text[..module.start_of(expr) as usize].trim_end()
}

#[derive(Serialize)]
pub struct Parameter<'m> {
    pub name: &'m str,
    pub kind: ParamKind,
    pub annotation: Option<Code<'m>>,
    pub default: Option<Code<'m>>,
}

impl Parameter<'_> {
    pub fn starred_name(&self) -> String {
        match self.kind {
            ParamKind::VarPositional => format!("*{}", self.name),
            ParamKind::VarKeyword => format!("**{}", self.name),
            _ => self.name.to_owned(),
        }
    }
}

#[derive(Serialize)]
pub struct Base<'m> {
    pub code: Code<'m>,
    pub is_spread: bool,
    /// Such as `metaclass=…`, which names no base class.
    pub is_keyword: bool,
}

#[derive(Serialize)]
pub struct Declaration<'m> {
    pub name: &'m str,
    pub kind: SymbolKind,
    pub form: Form,
    pub line: u32,
    pub end_line: u32,
    pub is_public: bool,
    pub is_async: bool,
    pub receiver: Receiver,
    pub doc: Option<&'m str>,
    /// The decorators and the header, or the whole of an assignment.
    pub signature: String,
    pub decorators: Vec<Code<'m>>,
    pub bases: Vec<Base<'m>>,
    /// A function's return type, or a variable's type.
    pub annotation: Option<Code<'m>>,
    pub value: Option<Code<'m>>,
    pub parameters: Vec<Parameter<'m>>,
    /// 1 if the first parameter is `self` or the like.
    pub implicit_parameters: usize,
    /// As written. Empty if private, and in a language without the keyword.
    pub visibility: &'m str,
    pub generics: Option<String>,
    pub is_unsafe: bool,
    /// A property's setter or deleter.
    pub is_accessor: bool,
    pub is_overload: bool,
    /// The `cfg` attributes and macros, and the branches, under which it is defined.
    pub gates: &'m [String],
    pub conditions: Conditions,
}

impl<'m> Declaration<'m> {
    pub fn new(module: &'m Module, id: SymbolId) -> Self {
        let (symbol, item) = (&module[id], module[id].item.as_ref());
        let code = |expr: ExprId| Code::new(module, expr);
        let base = |base: &Argument| Base {
            code: code(base.value),
            is_spread: base.is_spread,
            is_keyword: base.keyword.is_some() || text_before(module, base.value).ends_with("**"),
        };
        let parameter = |param: &'m Param| Parameter {
            name: &param.name,
            kind: param.kind,
            annotation: param.annotation.map(code),
            default: param.default.map(code),
        };
        Declaration {
            name: &symbol.name,
            kind: symbol.kind,
            form: symbol.form(),
            line: symbol.line,
            end_line: module.line_at(symbol.span.end.saturating_sub(1)),
            is_public: symbol.is_public,
            is_async: symbol.is_async,
            receiver: symbol.receiver,
            doc: symbol.doc.as_deref(),
            signature: if symbol.kind.is_definition() { module.signature(id) } else { module.excerpt(symbol.span) },
            decorators: symbol.decorators.iter().copied().map(code).collect(),
            bases: symbol.bases.iter().map(base).collect(),
            annotation: symbol.annotation.map(code),
            value: symbol.value.map(code),
            parameters: symbol.params.iter().map(parameter).collect(),
            implicit_parameters: symbol.params.len() - symbol.explicit_params().len(),
            visibility: item.map_or("", |item| &item.visibility),
            generics: item.and_then(|item| item.generics).map(|span| module.one_line(span)),
            is_unsafe: item.is_some_and(|item| item.is_unsafe),
            is_accessor: symbol.is_accessor,
            is_overload: symbol.is_overload,
            gates: symbol.gates(),
            conditions: Conditions::of_block(module, symbol.block),
        }
    }

    /// The parameters that a caller supplies.
    pub fn explicit_parameters(&self) -> &[Parameter<'m>] {
        &self.parameters[self.implicit_parameters..]
    }

    pub fn noun(&self) -> &'static str {
        self.kind.noun(self.form)
    }
}

/// The names that a module offers to others.
pub struct Interface<'m> {
    pub language: Language,
    pub declarations: BTreeMap<&'m str, Declaration<'m>>,
}

impl<'m> Interface<'m> {
    pub fn new(module: &'m Module) -> Self {
        let is_offered = |&id: &SymbolId| {
            let symbol = &module[id];
            !symbol.is_local
                && !symbol.is_continuation()
                && !module.is_test_at(symbol.span.start)
                && symbol.name != "__all__"
                && !module.is_in_main_block(symbol.block)
        };
        let declarations =
            module.symbol_ids().filter(is_offered).map(|id| (&*module[id].name, Declaration::new(module, id)));
        Interface { language: module.language, declarations: declarations.collect() }
    }
}
