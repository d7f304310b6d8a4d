//! Paths, the environment, and the reading of configuration files. The program starts in the root.

use super::*;
use crate::knowledge::config::is_data_file;
use crate::model::{Data, DataEntry};

/// The path from the root. None if it is absolute and lies elsewhere.
fn from_root(path: &str) -> Option<String> {
    let relative = path
        .strip_prefix(ROOT)
        .map(|rest| rest.trim_start_matches('/'))
        .or(Some(path).filter(|path| !path.starts_with(['/', '~'])))?;
    Some(paths::resolve("", relative))
}

fn joined(parts: &[Name]) -> String {
    parts.iter().fold(String::new(), |path, part| match () {
        _ if part.starts_with('/') || path.is_empty() => part.to_string(),
        _ if path.ends_with('/') => path + part,
        _ => format!("{path}/{part}"),
    })
}

fn folder_of(path: &str) -> &str {
    let head = &path[..path.rfind('/').map_or(0, |at| at + 1)];
    if head.bytes().all(|byte| byte == b'/') { head } else { head.trim_end_matches('/') }
}

/// The path without its extension, and the extension with its dot.
fn split_extension(path: &str) -> (&str, &str) {
    let name = paths::file_name(path).trim_start_matches('.');
    path.split_at(name.rfind('.').map_or(path.len(), |at| path.len() - name.len() + at))
}

impl Interpreter<'_> {
    pub(super) fn call_files(&mut self, name: &str, args: Arguments) -> Eval {
        let first = args.at(0);
        let text = |text: &str| Ok(first.converted(Kind::Text(text.into())));
        match name {
            "os.getenv" => self.collection_method(self.environment, "get", args),
            "os.getcwd" => text(ROOT),
            "pathlib.Path.cwd" => Ok(Kind::Path(ROOT.into()).into()),
            "open" | "io.open"
                if args.get(1, "mode").is_none_or(|mode| mode.as_text().is_some_and(|mode| mode.starts_with('r'))) =>
            {
                // The program may catch that a file is missing, so that must show here and not when it is read.
                if first.known().is_ok() && !self.catchers.is_empty() {
                    self.locate(&first)?;
                }
                Ok(Value::record("file", Arguments::of([first])))
            }
            "os.path.expandvars" if let Some(file) = first.as_record("file") => Ok(Value::record(
                "file",
                Arguments { keywords: IndexMap::from_iter([("expands".into(), true.into())]), ..file.clone() },
            )),
            "os.path.join" | "pathlib.Path" | "pathlib.PurePath" | "pathlib.PurePosixPath" => {
                let parts: Vec<Name> = args.positional.iter().map(|part| self.text(part)).try_collect()?;
                let path = joined(&parts);
                self.check_length(path.len())?;
                let tidy = optional(path.starts_with('/'), "/")
                    + &path.split('/').filter(|part| !matches!(*part, "" | ".")).join("/");
                let kind = if name == "os.path.join" {
                    Kind::Text(path.into())
                } else {
                    Kind::Path(non_empty(tidy).unwrap_or(".".into()).into())
                };
                Ok(args.positional.iter().fold(kind.into(), Value::also_from))
            }
            "yaml.safe_load" | "yaml.load" | "yaml.full_load" | "yaml.unsafe_load" => {
                self.parse(&first, Dialect::PyYaml)
            }
            "json.load" | "json.loads" | "toml.loads" | "tomllib.load" | "tomllib.loads" | "tomli.load"
            | "tomli.loads" => self.parse(&first, Dialect::Other),
            "toml.load" => self.read_file(&first, Dialect::Other),
            _ if !name.starts_with("os.path.") && name != "os.fspath" => {
                self.unknown(format!("`{name}` is not evaluated"))
            }
            _ => {
                let path = self.text(&first)?;
                match short_name(name) {
                    "fspath" => text(&path),
                    "dirname" if &*path == ROOT => self.unknown("it lies above the repository"),
                    "dirname" => text(folder_of(&path)),
                    "basename" if &*path != ROOT => text(paths::file_name(&path)),
                    "splitext" => Ok(Value::tuple(<[&str; 2]>::from(split_extension(&path)).map(Value::text))),
                    "isabs" => Ok(path.starts_with('/').into()),
                    "expanduser" | "expandvars" if !path.contains(['~', '$']) => text(&path),
                    "abspath" | "realpath"
                        if let Some(inner) = from_root(&path).filter(|inner| !inner.starts_with("..")) =>
                    {
                        text(&paths::join(ROOT, &inner))
                    }
                    "abspath" | "realpath" if self.is_chosen(&path) => text(&path),
                    "normpath" if !path.starts_with('/') => {
                        text(&non_empty(paths::resolve("", &path)).unwrap_or(".".into()))
                    }
                    "normpath" if let Some(inner) = from_root(&path) => text(&paths::join(ROOT, &inner)),
                    kind @ ("exists" | "isfile" | "isdir") => self.exists(&path, kind).map(Value::from),
                    _ => self.unknown(format!("`{name}` depends on the machine")),
                }
            }
        }
    }

    fn is_chosen(&self, path: &str) -> bool {
        self.surroundings.file.as_deref() == Some(path)
    }

    /// Known for configuration files and sources. Any other file may or may not be there when the program runs.
    fn exists(&self, written: &str, kind: &str) -> Eval<bool> {
        let Some(path) = from_root(written) else { return self.unknown(format!("`{written}` may or may not exist")) };
        let sources = self.index.files.list.iter().map(|source| &source.path);
        let mut known = chain(sources, self.index.data_files.iter().map(|(path, _)| path));
        match () {
            _ if written.is_empty() => Ok(false),
            _ if is_data_file(&path) => Ok(kind != "isdir" && (self.read)(&path).is_some()),
            _ if self.index.files.find(&path).is_some() => Ok(kind != "isdir"),
            _ if known.any(|file| paths::below(&path, file).is_some()) => Ok(kind != "isfile"),
            _ => self.unknown(format!("`{path}` may or may not exist")),
        }
    }

    /// An open file, or text that holds one value.
    fn parse(&mut self, source: &Value, dialect: Dialect) -> Eval {
        if source.as_record("file").is_some() {
            return self.read_file(source, dialect);
        }
        let text = self.text(source)?;
        let is_exponent = dialect == Dialect::PyYaml && text.contains(['e', 'E']) && text.trim().parse::<f64>().is_ok();
        match crate::analyze::yaml::parse_value(&text) {
            // JSON refuses a bare word.
            Ok(data)
                if !is_exponent
                    && (dialect == Dialect::PyYaml || serde_json::from_str::<serde_json::Value>(&text).is_ok()) =>
            {
                let origin = source.origins().first().cloned().unwrap_or_else(|| self.here());
                Ok(self.value_of(&data, &origin))
            }
            Ok(_) if dialect == Dialect::Other && !text.contains('=') => {
                self.error("JSONDecodeError", "Expecting value")
            }
            _ => self.unknown("this text is not evaluated"),
        }
    }

    /// The file that the program means by a path, with its path from the root.
    fn locate(&self, source: &Value) -> Eval<(String, DataFile)> {
        let Surroundings { file: chosen, base_file, .. } = &self.surroundings;
        let is_first = chosen.as_ref().is_some_and(|chosen| !self.files_read.contains(chosen));
        let path = match settled(self.text(source))?.map(|written| from_root(&written).ok_or(written)) {
            Err(_) if is_first && self.files_read.is_empty() && self.doubts.is_empty() => {
                chosen.clone().unwrap_or_default()
            }
            Ok(Ok(path)) if is_first && Some(&path) == base_file.as_ref() => chosen.clone().unwrap_or_default(),
            // A loader may take a name, and put a folder or an extension around it.
            Ok(Ok(path))
                if is_first
                    && chosen.as_ref().is_some_and(|chosen| path.contains(chosen))
                    && (self.read)(&path).is_none() =>
            {
                chosen.clone().unwrap_or_default()
            }
            Ok(Ok(path)) => path,
            Ok(Err(written)) => return self.unknown(format!("`{written}` lies outside the repository")),
            Err(reason) => return Err(Exit::Unknown(reason)),
        };
        // A path is relative to where the program starts, which may be the folder of its source.
        let beside = self.frame.file.map(|file| paths::resolve(paths::parent(&self.index[file].path), &path));
        let Some((path, file)) =
            chain([path.clone()], beside).find_map(|path| (self.read)(&path).map(|file| (path, file)))
        else {
            return match is_data_file(&path) {
                true => self.error("FileNotFoundError", format!("No such file or directory: '{path}'")),
                false => self.unknown(format!("`{path}` is no configuration file of the repository")),
            };
        };
        Ok((path, file))
    }

    /// `source` is a path or an open file.
    pub fn read_file(&mut self, source: &Value, dialect: Dialect) -> Eval {
        let opened = source.as_record("file");
        let (path, file) = self.locate(&opened.map_or(source.clone(), |file| file.at(0)))?;
        let content = self.file_value(&path, &file, dialect)?;
        let is_expanded = |entry: &&DataEntry| {
            opened.is_some_and(|file| file.is_on("expands"))
                && entry.written.contains('$')
                && !matches!(entry.value, Data::Map(_))
        };
        for entry in file.entries.iter().filter(is_expanded) {
            self.set_dotted(
                &content,
                &entry.key,
                Value::unknown("`os.path.expandvars` on a file's text is not evaluated"),
            )?;
        }
        for (key, value) in self.surroundings.overlay.clone() {
            if self.is_chosen(&path) || file.get(&key).is_some() {
                self.set_dotted(&content, &key, value)?;
            }
        }
        Ok(content)
    }

    pub(in crate::eval) fn path_attribute(&mut self, object: &Value, path: &str, name: &str) -> Eval {
        let own = paths::file_name(path);
        let parent = |path: &str| (path != ROOT).then(|| non_empty(folder_of(path).to_owned()).unwrap_or(".".into()));
        let as_path = |path: Option<String>| {
            path.map_or(Value::unknown("it lies above the repository"), |path| {
                object.converted(Kind::Path(path.into()))
            })
        };
        Ok(match name {
            "parent" => as_path(parent(path)),
            "parents" => Value::tuple(
                successors(Some(parent(path)), |above| Some(parent(above.as_deref()?)))
                    .take(path.matches('/').count() + 4)
                    .map(as_path),
            ),
            "name" | "stem" | "suffix" if path == ROOT => {
                return self.unknown("it depends on where the repository lies");
            }
            "name" => Value::text(own),
            "stem" => Value::text(split_extension(own).0),
            "suffix" => Value::text(split_extension(own).1),
            _ => Kind::Method(object.clone().into(), name.into()).into(),
        })
    }

    pub(super) fn path_method(&mut self, receiver: &Value, path: &str, name: &str, args: Arguments) -> Eval {
        let args = args.with_first(receiver.clone());
        let text = match name {
            "open" => return self.call_files("open", args),
            "read_text" | "read_bytes" => return self.call_files("open", Arguments::of([receiver.clone()])),
            "exists" | "is_file" | "is_dir" => return self.exists(path, &name.replace('_', "")).map(Value::from),
            "is_absolute" => return self.call_files("os.path.isabs", args),
            "as_posix" => return self.call_files("os.fspath", args),
            "joinpath" => return self.call_files("pathlib.Path", args),
            "resolve" | "absolute" => self.call_files("os.path.abspath", args)?,
            "expanduser" => self.call_files("os.path.expanduser", args)?,
            "with_suffix" => Value::text(format!("{}{}", split_extension(path).0, self.text(&args.at(1))?)),
            "with_name" => Value::text(joined(&[folder_of(path).into(), self.text(&args.at(1))?])),
            _ => return self.unknown(format!("`Path.{name}` is not evaluated")),
        };
        Ok(self.call_files("pathlib.Path", Arguments::of([text]))?.also_from(receiver))
    }
}
