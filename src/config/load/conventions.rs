//! Loads files for which no loader was found: the parents, the file, a profile's overlay, the settings, and the schema.

use super::*;
use crate::config::files::{parent_paths, parents_of};
use crate::eval::Dialect;
use crate::model::{Data, DataFile};
use crate::settings::{MeshConventions, Overlay};

const MOST_FILES: usize = 100;

type Layer = (String, DataFile);

impl<'i> Loading<'i> {
    pub fn by_conventions(
        &self,
        at: Option<usize>,
        path: &str,
        request: &Request,
        extra: Option<usize>,
    ) -> Result<Loaded<'i>> {
        let (mut interpreter, mut layers) = (self.interpreter(request), Vec::new());
        self.add_with_parents(path, &mut Vec::new(), &mut layers)?;
        let mut settings = top_entries(&mut interpreter, self.index, extra);
        settings.extend(parse_settings(&mut interpreter, request)?);
        let applies = |profile: &&Profile| profile.applies_to(layers.iter().map(|(_, data)| data));
        let conventions = self.profiles.iter().filter(applies).find_map(|profile| profile.sharding.as_ref());
        let overlay =
            conventions.and_then(|keys| keys.overlay.as_ref()).map(|overlay| self.overlay(overlay, &layers, &settings));
        let overlay = overlay.transpose()?.flatten();
        let root = interpreter.run(|this| {
            let root = this.call_library("omegaconf.OmegaConf.create", Default::default())?;
            for (path, data) in &layers {
                let layer = this.file_value(path, data, Dialect::Other)?;
                parents_of(data).into_iter().try_for_each(|(key, _)| this.remove_dotted(&layer, key).map(drop))?;
                this.merge(&root, &layer)?;
            }
            let given = this.dictionary([]);
            settings.iter().try_for_each(|(key, value)| this.set_dotted(&given, key, value.clone()))?;
            let overlay = overlay.map(|(path, data)| this.file_value(&path, &data, Dialect::Other)).transpose()?;
            for layer in chain(overlay, [given]) {
                conventions.into_iter().try_for_each(|keys| keep_other_rules(this, keys, &root, &layer))?;
                this.merge(&root, &layer)?;
            }
            match at
                .map(|at| &self.config.families[at])
                .filter(|family| family.is_schema_known || family.base.is_none())
            {
                Some(family) => this.plain_copy(&root).and_then(|data| self.with_schema(this, family, data)),
                None => Ok(root),
            }
        });
        Ok(self.finish(interpreter, Method::Conventions, at, root))
    }

    /// `below` holds the files that build on this one.
    fn add_with_parents(&self, path: &str, below: &mut Vec<String>, layers: &mut Vec<Layer>) -> Result<()> {
        let data = (self.read)(path).with_context(|| format!("{path}: no such configuration file"))?;
        data.problem.iter().try_for_each(|problem| Err(anyhow!("{}", problem.in_file(path))))?;
        below.push(path.to_owned());
        for name in parents_of(&data).into_iter().flat_map(|(_, names)| names) {
            let parent = parent_paths(path, name).find(|parent| (self.read)(parent).is_some()).with_context(|| {
                format!("{path}: its base `{name}` is neither beside it nor in a `configs` folder above it")
            })?;
            if below.contains(&parent) {
                bail!("{path}: builds on {parent}, which builds on it; break the cycle");
            } else if below.len() + layers.len() >= MOST_FILES {
                bail!("{}: builds on more than {MOST_FILES} files, one upon another; merge some", below[0]);
            }
            self.add_with_parents(&parent, below, layers)?;
        }
        below.pop();
        layers.push((path.to_owned(), data));
        Ok(())
    }

    fn overlay(
        &self,
        Overlay { key, folder, default }: &Overlay,
        layers: &[Layer],
        settings: &[(String, Value)],
    ) -> Result<Option<Layer>> {
        let given = settings.iter().rfind(|(name, _)| name == key).and_then(|(_, value)| value.as_text());
        let in_files =
            layers.iter().rev().find_map(|(_, data)| data.get(key)).map(|entry| &entry.value).and_then(Data::as_text);
        let Some(name) = given.map(|name| &**name).or(in_files).filter(|&name| Some(name) != default.as_deref()) else {
            return Ok(None);
        };
        let mut candidates = layers.iter().rev().flat_map(|(path, _)| {
            ["yml", "yaml"]
                .map(|extension| paths::resolve(paths::parent(path), &format!("{folder}/{name}.{extension}")))
        });
        match (candidates.find_map(|path| (self.read)(&path).map(|data| (path, data))), layers.last()) {
            (Some((path, DataFile { problem: Some(problem), .. })), _) => bail!("{}", problem.in_file(&path)),
            (None, Some((own, _))) if given.is_some() => {
                bail!("{SET}: there is no {folder}/{name}.yml beside {own} or its bases; check that name")
            }
            (found, _) => Ok(found),
        }
    }
}

/// A layer replaces only the rules for the names that it mentions, so the others are put before its own.
fn keep_other_rules(interpreter: &mut Interpreter, keys: &MeshConventions, root: &Value, layer: &Value) -> Eval<()> {
    let switch = keys.replace_rules_key.as_ref().map(|key| interpreter.at_dotted(layer, key)).transpose()?.flatten();
    let mut rules = |holder: &Value| {
        interpreter.at_dotted(holder, &keys.rules_key).ok().flatten().and_then(|rules| interpreter.items_of(&rules))
    };
    let (Some(old), Some(new)) = (rules(root), rules(layer)) else { return Ok(()) };
    if switch.is_some_and(|switch| switch.is_same(&true.into())) {
        return Ok(());
    }
    let mut name_of = |rule: &Value| interpreter.items_of(rule)?.first()?.as_text().cloned();
    let mentioned = new.iter().map(&mut name_of).collect_vec();
    let kept = old.into_iter().filter(|rule| !mentioned.contains(&name_of(rule))).chain(new).collect();
    let kept = interpreter.list(kept);
    interpreter.set_dotted(layer, &keys.rules_key, kept)
}
