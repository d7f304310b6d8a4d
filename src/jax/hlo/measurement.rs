//! The summary of a compiled module that `hlo --attach` stores beside the pages.

use super::HloModule;
use crate::index::Index;
use crate::model::Problem;
use crate::prelude::*;

pub const FOLDER: &str = "measurements";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub format: u32,
    pub module: String,
    pub num_partitions: u64,
    pub device: Option<String>,
    pub complete: bool,
    pub collectives: Vec<Measured>,
}

/// Collectives that differ only in name, added up.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub path: String,
    /// The hash of that source when the dump was attached.
    pub source: String,
    pub symbol: Option<String>,
    pub line: u32,
    pub kind: String,
    pub bytes: u64,
    pub executions: u64,
    pub executions_known: bool,
    pub group_size: Option<usize>,
    pub explicit: bool,
}

impl Measurement {
    /// Keeps only the collectives from the repository's sources, and no path from the machine that ran the program.
    pub fn of(module: &HloModule, index: &Index) -> Measurement {
        let mut collectives: Vec<Measured> = Vec::new();
        for found in &module.collectives {
            let Some((file, line)) = found.path.as_ref().and_then(|path| index.files.find(path)).zip(found.source_line)
            else {
                continue;
            };
            let new = Measured {
                path: index[file].path.clone(),
                source: index.module(file).text_hash.clone(),
                symbol: found.symbol.clone(),
                line,
                kind: found.kind.clone(),
                bytes: found.bytes,
                executions: found.executions,
                executions_known: found.executions_known,
                group_size: found.group_size(),
                explicit: found.explicit,
            };
            let identity = |measured: &Measured| {
                (measured.line, measured.bytes, measured.group_size, measured.explicit, measured.executions_known)
            };
            let is_same =
                |old: &&mut Measured| identity(old) == identity(&new) && old.path == new.path && old.kind == new.kind;
            match collectives.iter_mut().find(is_same) {
                Some(old) => old.executions = old.executions.saturating_add(new.executions),
                None => collectives.push(new),
            }
        }
        Measurement {
            format: FORMAT,
            module: module.name.clone(),
            num_partitions: module.num_partitions,
            device: module.device.clone(),
            complete: module.complete,
            collectives,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Measurement, Problem> {
        let faulty = |error| {
            Problem::whole_file(format!("is not a measurement ({error}); attach the dump again, or remove the file"))
        };
        let value: serde_json::Value = serde_json::from_slice(bytes).map_err(faulty)?;
        if value["format"].as_u64().is_some_and(|format| format > u64::from(FORMAT)) {
            return Err(Problem::whole_file("was written by a later libdoc; upgrade libdoc"));
        }
        serde_json::from_value(value).map_err(faulty)
    }

    /// The measurement's path within the output folder.
    pub fn file_name(&self) -> String {
        let name: String = self
            .module
            .chars()
            .take(100)
            .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
            .collect();
        format!("{FOLDER}/{name}.json")
    }
}
