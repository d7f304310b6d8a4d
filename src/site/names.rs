//! Where each name in a source leads.
//!
//! A link's class tells `cards.js` what it is: `v` a variable of this file, `d` a definition's own name, and `p` a call
//! that only possibly gets there.

use super::Site;
use super::addresses::{href, source_address};
use super::highlight::CodeLink;
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;
use crate::query::Subject;
use std::ops::Range;

/// The name that `expr` is, ends in or calls.
pub fn name_span(module: &Module, expr: ExprId) -> Option<Span> {
    let named = &module[module.without_call(expr)];
    match named.kind {
        ExprKind::Attribute { name, .. } => Some(name.into()),
        ExprKind::Name(_) => Some(named.span),
        _ => None,
    }
}

/// Where each binding of a variable writes its name.
pub struct BindingPlaces(FxHashMap<VariableId, Vec<u32>>);

impl BindingPlaces {
    pub fn new(module: &Module) -> Self {
        let targets = module.expr_ids().filter(|&expr| module.is_target(expr));
        let mut places = FxHashMap::<_, Vec<u32>>::default();
        for (variable, expr) in targets.filter_map(|expr| Some((module.as_variable(expr)?, expr))) {
            places.entry(variable).or_default().push(module.start_of(expr));
        }
        places.values_mut().for_each(|starts| starts.sort_unstable());
        BindingPlaces(places)
    }

    pub fn line(&self, module: &Module, variable: VariableId, binding: &Binding) -> u32 {
        let (own, starts) = (&module[variable], self.0.get(&variable).map_or(&[][..], Vec::as_slice));
        let earlier = own.bindings[..own.bindings.partition_point(|it| it.at < binding.at)].last().map(|it| it.at);
        let target = starts[..starts.partition_point(|&start| start < binding.at)].last();
        match (binding.symbol, earlier) {
            (_, None) => module.line_at(own.name.start),
            (Some(symbol), _) => module[symbol].line,
            (_, Some(end)) => module.line_at(*target.filter(|&&at| at >= end).unwrap_or(&binding.at.saturating_sub(1))),
        }
    }
}

struct Names<'s> {
    site: &'s Site<'s>,
    index: &'s Index,
    module: &'s Module,
    file: FileId,
    address: &'s str,
    /// By start. The first link that is found for a name stays.
    found: BTreeMap<usize, CodeLink>,
}

pub fn links(site: &Site, file: FileId, address: &str) -> Vec<CodeLink> {
    let index = &site.code.index;
    let mut names = Names { site, index, module: index.module(file), file, address, found: BTreeMap::new() };
    names.keys();
    names.variables();
    names.symbols_and_modules();
    names.imports();
    names.definitions();
    names.own_attributes();
    names.calls();
    names.found.into_values().collect()
}

impl Names<'_> {
    fn add(&mut self, range: Range<usize>, attributes: String) {
        let is_one_line =
            self.module.text.get(range.clone()).is_some_and(|name| !name.is_empty() && !name.contains('\n'));
        if is_one_line {
            self.found.entry(range.start).or_insert((range, attributes));
        }
    }

    /// The first `word` within `range` that is no part of a longer name.
    fn find(&self, range: Range<usize>, word: &str) -> Option<Range<usize>> {
        let text = self.module.text.get(range.clone())?;
        let is_whole =
            |at: &usize| !text[..*at].ends_with(is_name_char) && !text[at + word.len()..].starts_with(is_name_char);
        text.match_indices(word)
            .map(|(at, _)| at)
            .find(is_whole)
            .map(|at| range.start + at..range.start + at + word.len())
    }

    /// An attribute of another name only holds `symbol`, or is an object whose special method it is.
    fn stands_for(&self, expr: ExprId, symbol: SymbolRef) -> bool {
        let (named, own) = (self.module.without_call(expr), self.index[symbol].short_name());
        let is_alias = matches!(self.module[named].kind, ExprKind::Name(_)) && self.index[symbol].parent.is_none();
        self.module.last_name(named) == Some(own) || (is_alias && self.index.external(self.file, named).is_none())
    }

    fn to_symbol(&self, symbol: SymbolRef) -> String {
        format!("href=\"{}\"", self.site.definition_href(self.address, symbol))
    }

    fn to_module(&self, file: FileId) -> String {
        format!("href=\"{}\"", href(self.address, &source_address(&self.index[file].path), None))
    }

    fn to_value(&self, values: &[Value]) -> Option<String> {
        let symbol = values.iter().find_map(Value::named).or_else(|| values.iter().find_map(Value::callable));
        let module = || values.iter().find_map(|it| if let Value::Module(file) = it { Some(*file) } else { None });
        symbol.map(|symbol| self.to_symbol(symbol)).or_else(|| Some(self.to_module(module()?)))
    }

    fn keys(&mut self) {
        let (code, module) = (self.site.code, self.module);
        for read in code.config().reads_in_file(self.file).iter().filter(|read| code.config().key(read).is_some()) {
            let (path, line) = Subject::Key { family: read.family, name: &read.key }.declaration(code);
            let target = self.site.file_href(self.address, path, line.map(|line| format!("L{line}")).as_deref());
            let name = module.as_attribute(read.expr).and_then(|_| name_span(module, read.expr)).map(Span::range);
            let name = name.or_else(|| self.find(module[read.expr].span.range(), short_name(&read.key)));
            name.zip(target).into_iter().for_each(|(name, target)| self.add(name, format!("href=\"{target}\"")));
        }
    }

    /// Parameters and local variables lead to the places that may have given them their value.
    fn variables(&mut self) {
        let (module, places) = (self.module, BindingPlaces::new(self.module));
        let is_plain = |binding: &Binding| {
            !matches!(binding.source, Source::Import(_) | Source::Definition)
                && binding.symbol.is_none_or(|symbol| module[symbol].is_local)
        };
        for (expr, variable) in module.expr_ids().filter_map(|expr| Some((expr, module.as_variable(expr)?))) {
            let (span, bindings) = (module[expr].span, module.reaching(expr));
            let lines = match module.is_target(expr) {
                true if module[variable].bindings.iter().all(is_plain) => vec![module.line_at(span.start)],
                false if bindings.iter().all(|binding| is_plain(binding)) => {
                    bindings.iter().map(|binding| places.line(module, variable, binding)).sorted().dedup().collect()
                }
                _ => continue,
            };
            let own = module.line_at(span.start);
            let Some(nearest) = lines.iter().rfind(|&&line| line <= own).or(lines.first()) else { continue };
            let all = optional(lines.len() > 1, format!(" data-lines=\"{}\"", lines.iter().join(" ")));
            self.add(span.range(), format!("href=#L{nearest} class=v{all}"));
        }
        for parameter in module.symbols.iter().flat_map(|symbol| &symbol.params) {
            let name = module[parameter.variable].name;
            self.add(name.range(), format!("href=#L{} class=v", module.line_at(name.start)));
        }
    }

    fn symbols_and_modules(&mut self) {
        let (index, module) = (self.index, self.module);
        for expr in module.expr_ids().filter(|&expr| module.as_call(expr).is_none()) {
            let Some(name) = name_span(module, expr) else { continue };
            let nested = || module.reaching(expr).iter().find_map(|binding| binding.symbol);
            let nested = || Some(self.to_symbol(SymbolRef { file: self.file, id: nested()? }));
            let values = index.meaning(self.file, expr).iter();
            let values = values.filter(|it| it.callable().is_none_or(|symbol| self.stands_for(expr, symbol)));
            let link = self.to_value(&values.cloned().collect_vec()).or_else(nested);
            link.into_iter().for_each(|link| self.add(name.range(), link));
        }
        for usage in index.graph.uses_in_file(self.file) {
            let name = name_span(module, usage.expr).filter(|_| self.stands_for(usage.expr, usage.target));
            name.into_iter().for_each(|name| self.add(name.range(), self.to_symbol(usage.target)));
        }
    }

    fn imports(&mut self) {
        let (index, module) = (self.index, self.module);
        for (import, at) in module.imports.iter().zip(0..).filter(|(import, _)| !import.is_dynamic) {
            let holder = index[self.file].imported.get(at as usize).and_then(|(location, _)| location.file());
            let statement = slice_by_key(&module.statements, (0, import.span.start + 1), |it| it.span.start).last();
            let start = statement.filter(|_| import.name.is_some()).map_or(import.span.start, |it| it.span.start);
            let written = self.find(start as usize..import.span.end as usize, &import.module);
            written.zip(holder).into_iter().for_each(|(name, file)| self.add(name, self.to_module(file)));
            let name = import.name.as_ref().and_then(|name| self.find(import.span.range(), name));
            let link = self.to_value(index.import_meaning(self.file, ImportId::new(at)));
            name.zip(link).into_iter().for_each(|(name, link)| self.add(name, link));
        }
        for (at, declared) in module.namespaces.iter().enumerate() {
            let child = index.files.crates.children.get(&(self.file, at)).and_then(|files| files.first());
            let name = child.and_then(|_| self.find(declared.at as usize..module.text.len(), &declared.name));
            name.zip(child).into_iter().for_each(|(name, file)| self.add(name, self.to_module(*file)));
        }
    }

    /// The name in a definition leads to its documentation.
    fn definitions(&mut self) {
        let index = self.index;
        let is_shown =
            |&it: &SymbolRef| index[it].kind.is_definition() && !index[it].is_local && index[it].form() != Form::Impl;
        for symbol in index.symbols(self.file).filter(is_shown) {
            let link = format!("href=\"{}\" class=d", self.site.symbol_href(self.address, symbol));
            let name = self.find(index[symbol].header.range(), index[symbol].short_name());
            name.into_iter().for_each(|name| self.add(name, link.clone()));
        }
    }

    /// `self.name` leads to where the class, or else an ancestor, assigns it.
    fn own_attributes(&mut self) {
        const MOST_LINES: usize = 6;
        let (index, module) = (self.index, self.module);
        for (expr, (id, name)) in module.expr_ids().filter_map(|expr| Some((expr, module.own_attribute(expr)?))) {
            let class = SymbolRef { file: self.file, id };
            let found = chain([class], index.classes_above(class)).find_map(|class| {
                let writes = index[class.file].own_writes(class.id, name);
                let lines =
                    writes.map(|write| index.module(class.file).name_line(write.target)).dedup().take(MOST_LINES);
                Some((class.file, lines.collect_vec())).filter(|(_, lines)| !lines.is_empty())
            });
            let Some(((file, lines), span)) = found.zip(name_span(module, expr)) else { continue };
            let target = href(self.address, &source_address(&index[file].path), Some(&format!("L{}", lines[0])));
            let all = optional(lines.len() > 1, format!(" data-lines=\"{}\"", lines.iter().join(" ")));
            self.add(
                span.range(),
                format!("href=\"{target}\"{}", optional(file == self.file, format!(" class=v{all}"))),
            );
        }
    }

    /// Marks the calls whose targets the link does not tell, so that their cards can list them.
    fn calls(&mut self) {
        for edges in self.site.code.calls.in_file(self.file).chunk_by(|a, b| a.expr == b.expr) {
            let Some(name) = name_span(self.module, edges[0].expr) else { continue };
            let named = edges.iter().filter(|edge| self.module.slice(name) == self.index[edge.target].short_name());
            let named = named.min_by_key(|edge| &edge.through);
            let link = named.map(|edge| self.to_symbol(edge.target)).unwrap_or_default();
            if let Some(edge) = named {
                self.add(name.range(), link.clone() + &optional(edge.through.is_some(), " class=p"));
            }
            let found = self.found.get_mut(&name.range().start).filter(|(_, known)| edges.len() > 1 || *known != link);
            found.into_iter().for_each(|(_, attributes)| *attributes += &format!(" data-call={}", edges[0].expr.get()));
        }
    }
}
