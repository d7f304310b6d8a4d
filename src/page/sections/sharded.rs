//! What a page says of JAX sharding: its logical axes in section 5, and attached collectives in section 7.

use crate::jax::byte_size;
use crate::jax::hlo::measurement::{Measured, Measurement};
use crate::jax::sharding::sites::{self, Dimension, Site};
use crate::jax::sharding::{resolve, spec_text};
use crate::page::Page;
use crate::page::markdown::{code, escape, short_code};
use crate::page::parts::*;

pub(super) fn sharded_tensors(page: &Page) -> Option<Table> {
    let config = page.link.catalog.sharding.as_ref()?;
    let module = page.module;
    let axes = |site: &Site| {
        let dimensions = site.dimensions.iter().map(|dimension| match *dimension {
            Dimension::Named(name) => format!("'{name}'"),
            Dimension::Unnamed => "None".to_owned(),
            Dimension::Computed(expr) => module.quote(expr),
        });
        short_code(&dimensions.collect::<Vec<_>>().join(", "), 200)
    };
    let spec = |site: &Site| {
        let names = site.dimensions.iter().map(|dimension| match *dimension {
            Dimension::Named(name) => Some(Some(name)),
            Dimension::Unnamed => Some(None),
            Dimension::Computed(_) => None,
        });
        match names.collect::<Option<Vec<_>>>().map(|names| resolve(&names, &config.rules)) {
            Some(Ok(resolution)) => code(&spec_text(&resolution.spec)),
            Some(Err(_)) => "none: a name stands twice".to_owned(),
            None => "depends on a computed name".to_owned(),
        }
    };
    let sites = sites::find(page.index, page.file, config);
    let rows = grouped(
        sites.iter().map(|site| ((module.owner_at(module[site.tuple].span.start), &site.subject, axes(site)), site)),
    );
    let rows = rows.into_iter().map(|((_, subject, axes), sites)| {
        [short_code(subject, 60), page.place("axes", module[sites[0].tuple].span.start), axes, spec(sites[0])]
    });
    Table::new(["Tensor or argument", "In", "Logical axes", "Spec"], rows.collect(), 10)
}

pub(super) fn measured_collectives(page: &Page) -> Option<Table> {
    let all = page.link.catalog.measurements.iter().flat_map(|run| run.collectives.iter().map(move |it| (run, it)));
    let mut own: Vec<(&Measurement, &Measured)> = all.filter(|(_, it)| it.path == page.source.path).collect();
    own.sort_by_key(|(_, it)| std::cmp::Reverse(it.bytes.saturating_mul(it.executions)));
    let row = |(run, it): (&Measurement, &Measured)| {
        let name = it.symbol.as_deref().map_or("module level".to_owned(), code);
        let place = match page
            .module
            .line_starts
            .get((it.line as usize).wrapping_sub(1))
            .filter(|_| it.source == page.module.text_hash)
        {
            Some(_) => page.at_line(&name, "collective", it.line),
            None => format!("{name} (**outdated**: the source has changed since)"),
        };
        let device = run.device.as_ref().map(|device| format!(" of {}", escape(device))).unwrap_or_default();
        [
            place,
            escape(&it.kind),
            byte_size(it.bytes),
            format!("{}{}", it.executions, if it.executions_known { "" } else { " (uncertain)" }),
            it.group_size.map(|size| size.to_string()).unwrap_or_default(),
            (if it.explicit { "the program" } else { "the compiler" }).to_owned(),
            format!(
                "{}, {}{device}{}",
                code(&run.module),
                counted(run.num_partitions as usize, "partition"),
                if run.complete { "" } else { " (incomplete dump)" }
            ),
        ]
    };
    Table::new(
        ["In", "Collective", "Size", "Executions", "Devices a group", "Asked for by", "Run"],
        own.into_iter().map(row).collect(),
        8,
    )
}
