//! Writes the site into a folder. It replaces and removes only files that an earlier run listed as its own.

use super::Site;
use super::contents::NO_JEKYLL;
use crate::catalog::LLMS;
use crate::library::Progress;
use crate::prelude::*;
use crate::store::write_atomically;
use std::path::Path;

const LIST: &str = ".libdoc-site";

fn is_plain_path(folder: &Path, address: &str) -> bool {
    let is_name = |part: &str| !matches!(part, "" | "." | "..") && (cfg!(unix) || !part.contains(['\\', ':']));
    address.split('/').all(is_name)
        && paths::ancestors(address).chain([address]).all(|part| part.is_empty() || !folder.join(part).is_symlink())
}

/// `shown` names `folder` in messages.
pub fn publish(site: &Site, folder: &Path, shown: &str, progress: &dyn Progress) -> Result<()> {
    if folder.exists() && !folder.is_dir() {
        bail!("{shown}: is a file, and the site needs a folder; name another with --out");
    }
    let listed = std::fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let is_extra = |address: &str| [NO_JEKYLL, LLMS].contains(&address);
    let is_of_a_site =
        |address: &&str| is_extra(address) || [".html", ".js", ".css"].iter().any(|end| address.ends_with(end));
    let earlier: BTreeSet<&str> = listed.lines().filter(is_of_a_site).collect();
    // The site works without its extras, so the user's own take their place.
    let is_replaced = |address: &&str| {
        is_extra(address) && !earlier.contains(address) && folder.join(address).symlink_metadata().is_ok()
    };
    let wanted: BTreeSet<&str> = site.addresses().map(String::as_str).filter(|it| !is_replaced(it)).collect();
    for address in &wanted {
        let path = format!("{shown}/{address}");
        if !is_plain_path(folder, address) {
            bail!("{path}: is a link or lies behind one; remove the link, or name another folder with --out");
        } else if !earlier.contains(address) && folder.join(address).exists() {
            bail!("{path}: was not written by libdoc, and is left alone; move it, or name another folder with --out");
        }
    }
    let write = |address: &str, content: &str| {
        let is_same = std::fs::read(folder.join(address)).is_ok_and(|old| old == content.as_bytes());
        let written = if is_same { Ok(()) } else { write_atomically(&folder.join(address), content.as_bytes()) };
        written.with_context(|| {
            format!("{shown}/{address}: cannot be written; check the folder's permissions and free space")
        })
    };
    let as_list =
        |addresses: &mut dyn Iterator<Item = &&str>| addresses.flat_map(|address| [address, "\n"]).collect::<String>();
    // List the files before writing them, so that the next run still owns them if this one is interrupted.
    write(LIST, &as_list(&mut earlier.union(&wanted)))?;
    progress.begin("Building", wanted.len());
    wanted.iter().collect::<Vec<_>>().into_par_iter().with_max_len(1).try_for_each(|address| {
        progress.advance();
        site.file(address).map_or(Ok(()), |content| write(address, &content?))
    })?;
    for address in earlier.difference(&wanted).filter(|address| is_plain_path(folder, address)) {
        let _ = std::fs::remove_file(folder.join(address));
        crate::store::remove_empty_folders(folder, Path::new(address));
    }
    write(LIST, &as_list(&mut wanted.iter()))
}
