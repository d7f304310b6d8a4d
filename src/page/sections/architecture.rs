//! Section 2: the module's parts, how calls flow through them, and what it depends on.

use super::call_tree;
use crate::model::Form;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    components: Option<List>,
    /// A nested list.
    call_trees: Option<String>,
    patterns: Option<List>,
    dependencies: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (page.facts, &page.link);
    let dependency = |Dependency { module, through, names }: &Dependency| {
        let names =
            names.iter().map(|(name, symbol)| symbol.map_or_else(|| code(name), |symbol| link.symbol_as(name, symbol)));
        link.module(*module)
            + &bracketed(through.map(|other| format!("through {}", link.module(other))))
            + &prefixed(": ", sentence_list(names, 8))
    };
    let components = List::new(components(page), 12);
    let patterns = grouped(facts.patterns.iter().map(|found| pattern(page, found)));
    let patterns = patterns.into_iter().filter_map(|(name, items)| labelled(&format!("{name}:"), items, 6));
    let trees = non_empty(facts.call_trees.iter().map(|tree| call_tree::draw(link, tree)).join("\n"));
    View {
        components,
        call_trees: trees,
        patterns: List::new(patterns, 8),
        dependencies: List::new(facts.related.dependencies.iter().map(dependency), 10),
    }
}

fn components(page: &Page) -> Vec<String> {
    let (facts, link) = (page.facts, &page.link);
    let submodule = |Submodule { name, place, file, gates, summary }: &Submodule| {
        let name = file.map_or_else(|| page.at(&code(name), name, place), |file| link.module_as(name, file));
        format!("Module {name}{}{}", bracketed(gate_phrase(*gates)), prefixed(": ", summary.as_deref().map(inline)))
    };
    let reexport = |(name, target): &(String, Option<Target>)| {
        target.map_or_else(|| code(name), |target| code_link(name, &link.target(target)))
    };
    let links = |functions: &[FunctionFacts], are_public: bool| {
        let symbols = functions.iter().map(|function| &facts[function.definitions[0]]);
        let chosen = symbols
            .filter(|symbol| (symbol.declaration.is_public || !symbol.declaration.visibility.is_empty()) == are_public);
        chosen.map(|symbol| link.short(symbol.name)).collect_vec()
    };
    let class = |class: &ClassFacts| {
        let symbol = &facts[class.definitions[0]];
        let noun = match symbol.declaration.form {
            Form::Plain => "class",
            Form::Impl => "for",
            _ => symbol.declaration.noun(),
        };
        let bases = || non_empty(abridged(class.bases.iter().map(|base| link.named(base)), 3));
        let origin = class.made_by.as_ref().map(|maker| format!("made by {}", code(maker))).or_else(bases);
        let methods = sentence_list(chain(links(&class.methods, true), links(&class.methods, false)), 8);
        format!("{} {}{}{}", capitalised(noun), link.symbol(symbol.name), bracketed(origin), prefixed(": ", methods))
    };
    let lines = chain!(
        facts.overview.submodules.iter().map(submodule),
        introduced("Re-exports:", facts.overview.reexports.iter().map(reexport).unique(), 15),
        introduced("Functions:", links(&facts.functions, true), 15),
        introduced("Private functions:", links(&facts.functions, false), 15),
        facts.classes.iter().map(class),
    );
    lines.collect()
}

/// The pattern's name, and what shows it.
fn pattern(page: &Page, pattern: &Pattern) -> (String, String) {
    let link = &page.link;
    let (name, subject, detail) = match pattern {
        Pattern::Plays(role, symbol) => (role_name(*role), link.symbol(*symbol), None),
        Pattern::Forwarding { function, target } => {
            ("forwarding shim", link.symbol(*function), Some(format!("to {}", link.symbol(*target))))
        }
        Pattern::Factory { function, products } => {
            ("factory", link.symbol(*function), Some(format!("builds {}", joined_with(link.symbols(products), "or"))))
        }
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
