//! Documentation that a Python signature holds: `Annotated[…, Doc(…)]`, `Unpack[…]` and type comments.

use crate::analyze::attached_comment;
use crate::analyze::python::clean_doc;
use crate::facts::prelude::*;

/// Adds what the docstring leaves unsaid.
pub(super) fn add_to(doc: &mut Docstring, index: &Index, function: SymbolRef) {
    let (module, symbol) = (index.module(function.file), &index[function]);
    if module.language != Language::Python {
        return;
    }
    let text = |annotation: Option<ExprId>| Some(clean_doc(module.annotated_doc(annotation?)?.0).trim().to_owned());
    let (mut types, result) = type_comments(module, symbol);
    for param in symbol.explicit_params() {
        complete(&mut doc.params, &param.name, types.remove(&*param.name), text(param.annotation));
        let unpacked = param.annotation.filter(|_| param.kind == ParamKind::VarKeyword);
        for field in unpacked.map(|written| unpacked_fields(index, function.file, written)).unwrap_or_default() {
            let (module, field) = (index.module(field.file), &index[field]);
            let annotated = field.annotation.and_then(|written| module.annotated_doc(written));
            let said = field.doc.clone().or_else(|| Some(clean_doc(annotated.as_ref()?.0)));
            let written = annotated.map(|(_, plain)| plain).or(field.annotation.map(|written| module.quote(written)));
            complete(
                &mut doc.params,
                field.short_name(),
                written,
                said.or_else(|| attached_comment(module, field.span)),
            );
        }
    }
    let name = doc.returns.first().map(|entry| entry.name.clone()).unwrap_or_default();
    complete(&mut doc.returns, &name, result, text(symbol.annotation));
}

fn complete(entries: &mut Vec<DocEntry>, name: &str, code: Option<String>, text: Option<String>) {
    let type_text = code.map(|code| crate::markdown::code(&code));
    match entries.iter_mut().find(|entry| entry.bare_name() == name) {
        Some(entry) => {
            entry.type_text = entry.type_text.take().or(type_text);
            entry.text.extend(text.filter(|_| entry.text.is_empty()));
        }
        None if type_text.is_none() && text.is_none() => {}
        None => entries.push(DocEntry { name: name.to_owned(), type_text, text: text.unwrap_or_default() }),
    }
}

/// The keys of the `TypedDict` in `Unpack[Options]`, those of its bases first.
fn unpacked_fields(index: &Index, file: FileId, annotation: ExprId) -> Vec<SymbolRef> {
    let module = index.module(file);
    let ExprKind::Index { object, key } = module[annotation].kind else { return Vec::new() };
    let by_text = || Some(SymbolRef { file, id: index[file].definition(None, module.plain_text(key)?)? });
    let class = index.symbol(file, module.without_subscript(key)).or_else(by_text);
    let class = class.filter(|_| module.last_name(object) == Some("Unpack"));
    let members =
        class.into_iter().flat_map(|class| index.classes_above(class).rev()).flat_map(|it| index.files.members(it));
    members.filter(|&member| index[member].kind == SymbolKind::Attribute).collect()
}

/// The types that `# type:` comments give to the parameters, by name, and to the result.
fn type_comments<'m>(module: &'m Module, function: &'m Symbol) -> (FxHashMap<&'m str, String>, Option<String>) {
    let body = module.statements_in(function.span).first().map_or(function.span.end, |first| first.span.start);
    let (mut types, mut result) = (FxHashMap::default(), None);
    for &comment in slice_by_key(&module.comments, (function.header.start, body), |comment| comment.start) {
        let Some(written) = module.slice(comment).trim_start_matches(['#', ' ']).strip_prefix("type:") else {
            continue;
        };
        let written = written.split('#').next().unwrap_or_default().trim();
        if let Some((params, returned)) = written.strip_prefix('(').and_then(|rest| rest.rsplit_once("->")) {
            let listed = top_level_items(params.trim_end().strip_suffix(')').unwrap_or(params));
            let named =
                [function.explicit_params(), &function.params].into_iter().find(|all| all.len() == listed.len());
            let pairs = named.into_iter().flatten().zip(listed).filter(|(_, written)| *written != "...");
            types.extend(pairs.map(|(param, written)| (&*param.name, written.trim_start_matches('*').to_owned())));
            result = Some(returned.trim().to_owned());
        } else if !written.starts_with("ignore") {
            let is_beside =
                |param: &&Param| module.line_at(module[param.variable].name.start) == module.line_at(comment.start);
            types.extend(function.params.iter().rfind(is_beside).map(|param| (&*param.name, written.to_owned())));
        }
    }
    (types, result)
}

fn top_level_items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}
