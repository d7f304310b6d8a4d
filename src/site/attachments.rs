//! The files that the site shows beside the sources: guides, configuration files, scripts and images.

use super::addresses::image_type;
use crate::library::Workspace;
use crate::prelude::*;
use percent_encoding::percent_decode_str;

const LARGEST: u64 = 8 << 20;

/// Reads `wanted`, and the files that `documents` link to, each given with its folder. Only images and kinds that
/// libdoc reads count: a link to `.env` must not publish it.
pub fn read<'d>(
    workspace: &Workspace,
    documents: impl Iterator<Item = (String, &'d str)>,
    mut wanted: BTreeSet<String>,
) -> BTreeMap<String, Vec<u8>> {
    for (folder, text) in documents {
        let targets = ["](", "]: ", "src=\"", "href=\""].into_iter().flat_map(|start| text.split(start).skip(1));
        let targets: BTreeSet<&str> =
            targets.filter_map(|rest| rest.split([')', '#', '?', '"', ' ', '\n']).next()).collect();
        wanted.extend(targets.into_iter().map(|target| {
            let folder = if target.starts_with('/') { "" } else { &folder };
            paths::resolve(folder, &percent_decode_str(target).decode_utf8_lossy())
        }));
    }
    let project = &workspace.project;
    let read = |path: String| {
        let is_text = workspace.inventory.get(&path).is_some_and(|file| !file.is_source() && !file.is_untracked);
        let on_disk = project.root.join(&path);
        let is_fit =
            || on_disk.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= LARGEST);
        let is_allowed = (is_text || image_type(&path).is_some()) && project.holds(&on_disk) && is_fit();
        Some((path, is_allowed.then(|| std::fs::read(&on_disk).ok())??))
    };
    wanted.into_iter().filter(|path| !path.starts_with("..")).filter_map(read).collect()
}
