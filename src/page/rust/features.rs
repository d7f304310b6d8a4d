//! Cargo features as configuration.

use crate::index::Index;
use crate::page::Page;
use crate::page::markdown::{code, inline};
use crate::page::parts::{Table, grouped, sentence_list};
use std::collections::BTreeMap;

/// The features that the file depends on, and for the top of a crate all of them; with the manifest that declares them.
pub(in crate::page) fn features(page: &Page) -> Option<(String, Table)> {
    let (crates, module) = (&page.index.files.crates, page.module);
    let ((package, _), placement) = (crates.target(page.file)?, crates.placements.get(&page.file)?);
    let mut places: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    if placement.root == page.file && !page.source.is_test {
        places
            .extend(package.features.keys().filter(|name| *name != "default").map(|name| (name.as_str(), Vec::new())));
    }
    for name in placement.gates.iter().flat_map(|gate| Index::features_in(gate)) {
        places.insert(name, vec!["the whole file".to_owned()]);
    }
    let gates = module.gates.iter().filter(|gate| page.shows_code_at(gate.span.start));
    let gated = gates.flat_map(|gate| Index::features_in(&gate.condition).map(move |name| (name, gate)));
    for (name, gates) in grouped(gated) {
        let label = |at: u32| {
            let declared = module.namespaces.iter().find(|it| it.at == at).map(|it| code(&format!("mod {}", it.name)));
            let item = module
                .symbols
                .get(module.symbols.partition_point(|it| it.span.start < at))
                .filter(|it| it.span.start == at);
            let symbol = item.or(module.owner_at(at).map(|id| &module[id]));
            declared.or(symbol.map(|it| code(&it.name))).unwrap_or_else(|| "module level".to_owned())
        };
        let labelled = grouped(
            gates
                .into_iter()
                .map(|gate| ((label(gate.span.start), Index::negates(&gate.condition, name)), gate.span.start)),
        );
        let link = |((label, is_negated), offsets): ((String, bool), Vec<u32>)| {
            format!("{}{}", page.at(&label, name, offsets[0]), if is_negated { " (with `not`)" } else { "" })
        };
        places.entry(name).or_default().extend(labelled.into_iter().map(link));
    }
    let row = |(name, places): (&str, Vec<String>)| {
        let declared = package.features.get(name);
        let default = if package.is_on_by_default(name) {
            "on"
        } else if declared.is_some() {
            "off"
        } else {
            "not declared"
        };
        [
            code(name),
            default.to_owned(),
            declared.into_iter().flat_map(|it| &it.enables).map(|it| code(it)).collect::<Vec<_>>().join(", "),
            declared.map(|it| inline(&it.comment)).unwrap_or_default(),
            if places.is_empty() { String::new() } else { sentence_list(places, 5) },
        ]
    };
    let table = Table::new(
        ["Feature", "Default", "Enables", "Meaning", "Tested for in"],
        places.into_iter().map(row).collect(),
        15,
    )?;
    Some((format!("Declared in {}, and switched on with `--features`.", page.link.file(&package.manifest)), table))
}
