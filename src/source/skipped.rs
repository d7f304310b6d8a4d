//! Folders that hold no code of the project's own.

use crate::paths;
use crate::settings;

const NEVER_READ: [&str; 16] = [
    ".git",
    ".hg",
    ".svn",
    ".venv",
    ".tox",
    ".nox",
    ".eggs",
    ".libdoc-cache",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".ipynb_checkpoints",
    "__pycache__",
    "__pypackages__",
    "node_modules",
    "site-packages",
];
const BUILD_OUTPUT: [&str; 4] = ["build", "dist", "_build", "venv"];
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Whether to leave out `folder`. `exists` tells whether there is something at a path.
pub fn is_skipped(folder: &str, exists: impl Fn(&str) -> bool) -> bool {
    let name = paths::file_name(folder);
    let holds = |file: &str| exists(&paths::join(folder, file));
    let is_beside = |file: &str| exists(&paths::join(paths::parent(folder), file));
    if NEVER_READ.contains(&name) || name.ends_with(".egg-info") {
        return true;
    }
    // A package, a crate or the folder of a build script may be called `build`, so that name counts only where
    // build tools would put it.
    let is_code = || ["__init__.py", "Cargo.toml", "build.rs", "main.rs"].into_iter().any(holds);
    let is_at_top = || !folder.contains('/') || name == "_build" || PROJECT_FILES.iter().any(|file| is_beside(file));
    (BUILD_OUTPUT.contains(&name) && is_at_top() && !is_code())
        || (name == "target" && is_beside("Cargo.toml"))
        || ["pyvenv.cfg", "conda-meta", ".git", settings::FILE_NAME].iter().any(|marker| holds(marker))
}
