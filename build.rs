//! Names each build by a hash of its sources. The cache is trusted only by the build that wrote it.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        hasher.write(&std::fs::read(path)?);
    } else if path.is_dir() {
        let mut children = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        children.sort();
        children.iter().try_for_each(|child| hash_tree(child, hasher))?;
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["src", "templates", "profiles", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
        hash_tree(Path::new(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=LIBDOC_BUILD={:016x}", hasher.finish());
    Ok(())
}
