//! Section 2: the module's parts, how calls flow through them, and what it depends on.

use super::{call_tree, data_flow, related};
use crate::model::Form;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    components: Option<List>,
    /// Fenced.
    data_flows: Option<String>,
    /// A nested list.
    call_trees: Option<String>,
    patterns: Option<List>,
    dependencies: Option<List>,
    /// The names of the same modules.
    uses: Option<String>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (page.facts, &page.link);
    let components = List::new(components(page), 12);
    let patterns = grouped(facts.patterns.iter().map(|found| pattern(page, found)));
    let patterns = patterns.into_iter().filter_map(|(name, items)| labelled(&format!("{name}:"), items, 6));
    // A flow or a tree names the modules that matter, and section 9 has them all.
    let uses = facts.related.dependencies.iter().filter(|_| facts.call_trees.is_empty() && facts.data_flows.is_empty());
    // A data flow shows a function's own calls with their branches too.
    let says_more = |tree: &&Vec<CallNode>| {
        facts.data_flows.iter().all(|flow| flow.function != tree[0].function)
            || tree[1..].iter().any(|node| !node.children.is_empty() || node.site.route.choice.is_some())
    };
    let trees = non_empty(facts.call_trees.iter().filter(says_more).map(|tree| call_tree::draw(link, tree)).join("\n"));
    View {
        components,
        data_flows: non_empty(facts.data_flows.iter().map(data_flow::draw).join("\n\n"))
            .map(|text| fenced("text", &text)),
        call_trees: trees,
        patterns: List::new(patterns, 8),
        dependencies: List::new(related::dependencies(page), 10),
        uses: non_empty(first_few(codes(uses.map(|it| link.label(it.module.path))), 2)),
    }
}

fn components(page: &Page) -> Vec<String> {
    let (facts, link) = (page.facts, &page.link);
    let submodule = |Submodule { name, place, file, gates, summary }: &Submodule| {
        let name = file.map_or_else(|| page.at(&code(name), name, place), |file| link.module_as(name, file));
        format!("Module {name}{}{}", bracketed(gate_phrase(*gates)), prefixed(": ", summary.as_deref().map(inline)))
    };
    let reexport = |Reexport { name, target, summary }: &Reexport| {
        target.map_or_else(|| code(name), |target| code_link(name, &link.target(target)))
            + &prefixed(": ", summary.as_deref().map(brief))
    };
    let offered = |functions: &[FunctionFacts]| {
        let symbols = functions.iter().map(|function| &facts[function.definitions[0]]);
        let chosen = symbols.filter(|symbol| symbol.declaration.is_public || !symbol.declaration.visibility.is_empty());
        chosen.map(|symbol| symbol.name).filter(|name| name.short() != "__init__").collect_vec()
    };
    let is_key = |name: &SymbolName| facts.overview.key_symbols.iter().any(|(key, _)| key == name);
    let functions = Some(offered(&facts.functions)).filter(|functions| !functions.iter().all(is_key));
    // A flow or a tree says more about the functions than a list that is cut short.
    let functions =
        functions.filter(|_| !page.is_brief() || (facts.data_flows.is_empty() && facts.call_trees.is_empty()));
    let class = |class: &ClassFacts| {
        let symbol = &facts[class.definitions[0]];
        let noun = match symbol.declaration.form {
            Form::Plain => "class",
            Form::Impl => "for",
            _ => symbol.declaration.noun(),
        };
        let bases = || non_empty(abridged(class.bases.iter().map(|base| link.named(base)), 3));
        let origin = class.made_by.as_ref().map(|maker| format!("made by {}", code(maker))).or_else(bases);
        let methods =
            non_empty(first_few(offered(&class.methods).into_iter().map(|it| page.repeated(link.short(it))), 4));
        format!(
            "{} {}{}{}",
            capitalised(noun),
            page.repeated(link.symbol(symbol.name)),
            bracketed(origin),
            prefixed(": ", methods)
        )
    };
    let lines = chain!(
        facts.overview.submodules.iter().map(submodule),
        facts.overview.reexports.iter().map(|found| format!("Re-exports {}", reexport(found))).unique(),
        functions.map(|functions| format!(
            "Functions: {}",
            first_few(functions.iter().map(|&it| page.repeated(link.symbol(it))), if page.is_brief() { 4 } else { 30 })
        )),
        facts.classes.iter().map(class),
    );
    // One class with one method or none needs no outline.
    let is_single =
        facts.functions.is_empty() && matches!(&facts.classes[..], [only] if offered(&only.methods).len() < 2);
    let lines = lines.collect_vec();
    if is_single && lines.len() == 1 && !facts.patterns.is_empty() { Vec::new() } else { lines }
}

/// The pattern's name, and what shows it.
fn pattern(page: &Page, pattern: &Pattern) -> (String, String) {
    let link = &page.link;
    let (name, subject, detail) = match pattern {
        Pattern::Plays(role, symbol) => (role_name(*role), page.repeated(link.symbol(*symbol)), None),
        Pattern::Forwarding { function, target } => {
            ("forwarding shim", link.symbol(*function), Some(format!("to {}", page.repeated(link.symbol(*target)))))
        }
        Pattern::Factory { function, products } => (
            "factory",
            link.symbol(*function),
            Some(format!("builds {}", joined_with(products.iter().map(|&it| page.repeated(link.short(it))), "or"))),
        ),
        Pattern::Table { variable, keys } => {
            let detail = format!("maps {} to functions or classes", counted(*keys, "key"));
            ("registry", page.at_definition(&code(page.facts[*variable].name.name), *variable), Some(detail))
        }
        Pattern::Registry { variable, place, decorator } => {
            let detail = format!("filled by {}", link.symbol(*decorator));
            ("registry", page.at(&code(variable), "registry", place), Some(detail))
        }
        Pattern::Derivative { kind, function, place, rules } => {
            let rules = listed(rules.iter().map(|rule| link.named(rule)));
            (&*code(kind), page.at(&code(function), kind, place), Some(format!("with {rules}")))
        }
    };
    (capitalised(name), subject + &bracketed(detail))
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Family(noun) => noun,
        Role::ContextManager => "context manager",
        Role::AbstractBase => "abstract base class",
        Role::Newtype => "newtype",
        Role::Builder => "builder",
        Role::Drop => "cleans up when dropped",
        Role::Iterator => "iterator",
        Role::Error => "error type",
    }
}
