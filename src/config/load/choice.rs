//! How a user gets one of a configuration's files loaded: by naming it, or by a setting such as `model=large`.

use super::*;

/// Each guess costs a load.
const MOST_GUESSES: usize = 3;

pub struct Choice<'i> {
    /// The setting that makes the loader read the file. None if the file is named itself.
    pub setting: Option<String>,
    pub loaded: Loaded<'i>,
}

impl<'i> Loading<'i> {
    /// Loads one of the family's files as a run would get it.
    pub fn load_file(&self, at: usize, file: usize) -> Result<Choice<'i>> {
        self.by_setting(at, file).map_or_else(|| self.load_directly(at, file), Ok)
    }

    /// Loads one of the family's files, or puts it over the base if it is only a part.
    pub fn load_directly(&self, at: usize, file: usize) -> Result<Choice<'i>> {
        let (family, (path, data)) = (&self.config.families[at], &self.index.data_files[file]);
        let is_whole =
            family.base == Some(file) || (family.app.is_none() && crate::config::files::parents_of(data).is_some());
        let group =
            family.app.as_ref().and_then(|app| paths::below(&app.folder, paths::parent(path))).filter(|_| !is_whole);
        let setting = group.map(|group| format!("{group}={}", paths::stem(path)));
        let (file, extra) = if is_whole { (Some(path.clone()), None) } else { (None, Some(file)) };
        let request = Request { file, settings: Vec::from_iter(setting.clone()), ..Request::default() };
        let loaded = self.load_with(Some(at), &request, extra)?;
        // Hydra wants a `+` before a group that its defaults lack.
        let appended = setting.as_ref().map(|setting| format!("+{setting}"));
        match appended.filter(|it| loaded.rejections.iter().any(|refusal| refusal.message.ends_with(it))) {
            Some(setting) => {
                let loaded =
                    self.load_with(Some(at), &Request { settings: vec![setting.clone()], ..request }, extra)?;
                Ok(Choice { setting: Some(setting), loaded })
            }
            None => Ok(Choice { setting, loaded }),
        }
    }

    /// Guesses the keys that may take the file's name, and keeps a guess only if the loader then reads the file.
    fn by_setting(&self, at: usize, file: usize) -> Option<Choice<'i>> {
        let (index, family) = (self.index, &self.config.families[at]);
        let path = &index.data_files[file].0;
        family.loader.filter(|_| family.base != Some(file) && family.app.is_none())?;
        let name = paths::file_name(path).rsplit_once('.')?.0;
        let (folder, quoted) = (paths::file_name(paths::parent(path)).trim_end_matches('s'), format!("\"{name}\""));
        let is_sibling = |value: &str| index.data_file(&path.replace(name, value.trim_matches(['"', '\'']))).is_some();
        let guesses = family.keys.iter().filter(|(_, key)| !key.is_group).filter_map(|(key_name, key)| {
            let is_allowed = index.valid_range(key).is_some_and(|range| range.replace('\'', "\"").contains(&quoted));
            let rest = key_name.strip_prefix(folder).filter(|_| !folder.is_empty());
            let is_named_so = rest.is_some_and(|rest| matches!(rest, "" | "_name" | "_type" | "_id" | "_config"));
            let names_sibling = index.default_of(key).is_some_and(|default| is_sibling(&default.written));
            (is_allowed || is_named_so || names_sibling).then_some((Reverse((is_named_so, is_allowed)), key_name))
        });
        guesses.sorted().take(MOST_GUESSES).find_map(|(_, key)| {
            let setting = format!("{key}={name}");
            let loaded =
                self.load(Some(at), &Request { settings: vec![setting.clone()], ..Request::default() }).ok()?;
            loaded.interpreter.files_read.contains(path).then_some(Choice { setting: Some(setting), loaded })
        })
    }
}
