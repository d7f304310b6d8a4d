//! What a folder is there for, going by what others take from it.

use super::listing::Listing;
use super::reading::magnitude;
use crate::facts::language::run_command;
use crate::facts::prelude::*;

const MOST_NAMES: usize = 3;
const MOST_USERS: usize = 2;
/// Definitions with fewer expressions rank alike, or each edit to one would reorder them.
const SMALL: usize = 100;
const FEW_USES: usize = 4;

#[derive(Serialize)]
pub enum Offer<'c> {
    /// The most used of its names, and the folders that use it most. Either list has one item too many if there are more.
    Provides(Vec<SymbolName<'c>>, Vec<&'c str>),
    /// The first segments of the paths that it serves.
    Serves(Vec<&'c str>),
    /// Its largest programs.
    Runs(Vec<ModuleName<'c>>),
    /// Nothing outside uses it, and these are its main names.
    Defines(Vec<SymbolName<'c>>),
}

pub(super) fn offer<'c>(listing: &Listing<'c>, folder: &str, files: &[FileId]) -> Option<Offer<'c>> {
    let (code, index) = (listing.code, &listing.code.index);
    let users = files.iter().flat_map(|&file| index.graph.dependents(file).iter().map(move |&user| (user, file)));
    let (inside, outside): (Vec<_>, Vec<_>) =
        users.filter(|(user, _)| !index[*user].is_test).partition(|(user, _)| files.binary_search(user).is_ok());
    let ranked = |symbols: Vec<SymbolRef>| {
        let rank = |&(symbol, uses): &(SymbolRef, usize)| {
            let weight = magnitude(uses.max(FEW_USES)) + magnitude((index[symbol].size() as usize).max(SMALL));
            let weight = weight + u32::from(index[symbol].kind == SymbolKind::Class);
            (Reverse((index[symbol].is_public, index[symbol].kind.is_definition(), weight)), symbol)
        };
        code.names(
            symbols.into_iter().counts().into_iter().sorted_by_key(rank).take(MOST_NAMES + 1).map(|(symbol, _)| symbol),
        )
    };
    let taken = |pairs: &[(FileId, FileId)]| {
        let names = pairs
            .iter()
            .flat_map(|&(user, file)| index.graph.dependencies(user)[&file].names.iter().map(move |name| (file, name)));
        names.filter_map(|(file, name)| Some(SymbolRef { file, id: index[file].definition(None, name)? })).collect_vec()
    };
    let handled =
        index.routes().all.iter().filter(|route| route.handler.is_some_and(|it| files.binary_search(&it.file).is_ok()));
    let handled = handled
        .map(|route| &*route.path)
        .unique()
        .sorted_by_key(|path| path.matches('/').count())
        .take(MOST_NAMES + 1)
        .collect_vec();
    let is_for_tool = |file: FileId| matches!(paths::file_name(&index[file].path), "setup.py" | "conf.py");
    let by_size = |file: &FileId| Reverse(magnitude(index.module(*file).exprs.len()));
    let programs = files
        .iter()
        .copied()
        .filter(|&file| run_command(code, file).is_some() && !is_for_tool(file))
        .sorted_by_key(by_size)
        .collect_vec();
    let provided = ranked(taken(&outside));
    let main = provided.iter().filter(|symbol| matches!(symbol.entry, Entry::Heading(_))).count();
    let handlers = index.routes().all.iter().filter_map(|route| route.handler).map(|it| it.file).unique();
    let is_mostly_handlers = 8 * handlers.filter(|file| files.binary_search(file).is_ok()).count() >= files.len();
    Some(if is_mostly_handlers && !handled.is_empty() && main < 2 {
        Offer::Serves(handled)
    } else if !provided.is_empty() && outside.len() >= programs.len() {
        // A user is named by the folder in which its path parts from this one.
        let branch = |user: FileId| {
            let folders = paths::ancestors(&index[user].path)
                .take_while(|it| paths::below(it, folder).is_none() && *it != folder);
            folders.last().unwrap_or(paths::parent(&index[user].path))
        };
        let folders = outside.iter().map(|(user, _)| branch(*user)).counts().into_iter();
        let folders = folders.sorted_by_key(|&(folder, uses)| (Reverse(magnitude(uses)), folder));
        Offer::Provides(provided, folders.take(MOST_USERS + 1).map(|(folder, _)| folder).collect())
    } else if !programs.is_empty() {
        Offer::Runs(code.module_names(programs.into_iter().take(MOST_NAMES + 1)))
    } else {
        let top = files
            .iter()
            .filter(|&&file| !is_for_tool(file))
            .flat_map(|&file| index.symbols(file))
            .filter(|&it| index[it].parent.is_none() && !index[it].is_continuation() && !index.is_test_code(it));
        Offer::Defines(Some(ranked(top.chain(taken(&inside)).collect())).filter(|names| !names.is_empty())?)
    })
}
