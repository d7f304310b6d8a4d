//! What the site adds to the configuration reference: a filter, and for each file its values and what they switch off.

use super::Site;
use super::addresses::{href, page_address, values_address};
use super::article::Additions;
use super::html::escape;
use super::navigation::Heading;
use super::symbol_data::Sources;
use crate::catalog::CONFIG_REFERENCE;
use crate::config::load::{Choice, Loading, Place};
use crate::config::reach::Program;
use crate::facts::Codebase;
use crate::flow::start_of;
use crate::index::{FileId, SymbolRef};
use crate::markdown::shortened;
use crate::prelude::*;
use crate::query::Subject;
use crate::settings::Profile;
use pulldown_cmark::HeadingLevel;
use serde_json::{Value, json};

/// Of one configuration. Each file costs a load.
const MOST_FILES: usize = 300;
/// How many entry points are tried, the foremost first, to find one that reads a configuration.
const MOST_PROGRAMS: usize = 12;
const LONGEST_VALUE: usize = 2000;

pub struct ConfigExplorer<'w> {
    profiles: &'w [Profile],
    /// By configuration, its files. The first is its base.
    files: BTreeMap<usize, Vec<usize>>,
    /// By configuration, the foremost entry point that reads it.
    programs: BTreeMap<usize, (FileId, Program<'w>)>,
}

impl<'w> ConfigExplorer<'w> {
    pub fn new(code: &'w Codebase, profiles: &'w [Profile], has_reference: bool) -> Self {
        let families = code.config().families.iter().enumerate().filter(|(_, family)| has_reference && family.is_read);
        let files = families.filter_map(|(at, family)| {
            Some((at, chain([family.base?], family.files.iter().copied().sorted()).unique().take(MOST_FILES).collect()))
        });
        let files: BTreeMap<_, _> = files.collect();
        let entries = if files.is_empty() { Vec::new() } else { crate::facts::guides::ranked_programs(code) };
        let programs = entries.into_par_iter().take(MOST_PROGRAMS).filter_map(|entry| {
            let program = Program::new(&code.index, &code.calls, &start_of(&code.index, entry));
            Some((program.family(code.config())?, (entry, program)))
        });
        let programs = programs.collect::<Vec<_>>().into_iter().unique_by(|(family, _)| *family).collect();
        ConfigExplorer { profiles, files, programs }
    }

    /// Each configuration with each of its files.
    pub fn files(&self) -> impl Iterator<Item = (usize, usize)> {
        self.files.iter().flat_map(|(&family, files)| files.iter().map(move |&file| (family, file)))
    }
}

/// The data of `config.js`.
pub fn values(site: &Site, family: usize, file: usize) -> Value {
    let (explorer, index, config) = (&site.explorer, &site.code.index, site.code.config());
    let read = |path: &str| index.data_at(path).cloned();
    let loading = Loading { index, config, profiles: explorer.profiles, read: &read };
    let Choice { setting, mut loaded } = match loading.load_file(family, file) {
        Ok(choice) => choice,
        Err(error) => return json!({"failure": format!("{error:#}")}),
    };
    let report = loading.report(&mut loaded);
    let mut sources = Sources::default();
    let mut place = |place: &'_ Place| {
        let path = place.path.as_deref();
        let known = path.and_then(|path| {
            let source = index.files.find(path).map(|file| index[file].path.as_str());
            source.or_else(|| Some(index.data_files[index.data_file(path)?].0.as_str()))
        });
        known.map_or_else(|| json!(place.to_string()), |path| json!([sources.number(path), place.line]))
    };
    let values = report.values.iter().map(|(key, setting)| {
        let from = setting.from.iter().map(&mut place).collect_vec();
        json!([key, shortened(&setting.value.to_string(), LONGEST_VALUE), from])
    });
    let values = values.collect_vec();
    let rejected =
        report.rejected.iter().map(|it| json!([shortened(&it.message, 600), place(&it.place)])).collect_vec();
    let failure = loaded.failure();
    let program = explorer.programs.get(&family).filter(|_| rejected.is_empty() && failure.is_none());
    let off = program.map(|(_, program)| program.under(config, &mut loaded).off).unwrap_or_default();
    // A class that is off stands for its methods.
    let is_listed = |symbol: SymbolRef| {
        index[symbol].kind.is_definition() && index.parent(symbol).is_none_or(|it| !off.contains_key(&it))
    };
    let listed = off.iter().filter(|(symbol, _)| is_listed(**symbol)).sorted();
    let off = listed
        .map(|(&it, because)| json!([sources.number(&index[it.file].path), index[it].line, index[it].name, because]));
    let off = off.collect_vec();
    // A key's link and meaning are the same under every file, so only the base has them.
    let keys = config.families[family].keys.keys().filter(|_| config.families[family].base == Some(file));
    let entry_of = |name: &'_ String| {
        let key = Subject::Key { family, name };
        let at = key.definition(site.scope());
        let link = at.page.zip(at.anchor).map(|(page, anchor)| href("", &page_address(&page), Some(&anchor)));
        (name.clone(), json!([link, key.doc(site.code).map(|meaning| shortened(&meaning, 200))]))
    };
    json!({
        "setting": setting,
        "values": values,
        "unknown": (rejected.is_empty() && failure.is_none()).then_some(&report.unknown),
        "failure": failure,
        "rejected": rejected,
        "entry": program.map(|(entry, _)| &index[*entry].path),
        "off": off,
        "entries": keys.map(entry_of).collect::<serde_json::Map<_, _>>(),
        "sources": sources.to_json(site),
    })
}

/// The filter under the title of a reference, and the choice of a file under that of each configuration.
pub struct Controls<'s> {
    pub site: &'s Site<'s>,
    pub page: &'s str,
}

impl Additions for Controls<'_> {
    fn after_heading(&self, heading: &Heading) -> Option<String> {
        if heading.level == HeadingLevel::H1 {
            return Some(include_str!("assets/filter.html").to_owned());
        }
        let code = self.site.code;
        let path_of = |file: usize| code.index.data_files[file].0.as_str();
        let is_its_title = |files: &[usize]| self.page == CONFIG_REFERENCE && heading.text == path_of(files[0]);
        let (&family, files) = self.site.explorer.files.iter().find(|(_, files)| is_its_title(files))?;
        let option = |&file: &usize| {
            let (path, from) =
                (path_of(file), href(&page_address(self.page), &values_address(family, path_of(file)), None));
            let base = optional(file == files[0], " data-base");
            format!(
                "<option value=\"{}\" data-from=\"{from}\"{base}>{}</option>",
                escape(path),
                escape(paths::file_name(path))
            )
        };
        let group = |(folder, files): (&str, Vec<&usize>)| {
            let options: String = files.into_iter().map(option).collect();
            format!("<optgroup label=\"{}\">{options}</optgroup>", escape(&crate::page::parts::folder_label(folder)))
        };
        let groups = grouped(files.iter().map(|file| (paths::parent(path_of(*file)), file))).into_iter().map(group);
        let left = code.config().families[family].files.len().saturating_sub(MOST_FILES);
        Some(format!(
            "<div class=\"explorer\"><label>Effective values under <select><option value=\"\">Choose a file…</option>{}\
             </select></label><label hidden><input type=\"checkbox\" checked> Only what differs from <code>{}</code>\
             </label>{}<div class=\"outcome\"></div></div>",
            groups.format(""),
            escape(paths::file_name(path_of(files[0]))),
            optional(left > 0, format!("<p>{left} more files are left to <code>libdoc config</code>.</p>"))
        ))
    }
}
