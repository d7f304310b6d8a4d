use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_option_purge_delay, mi_option_set_default, mi_realloc};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one allocator's, and no other thread and no tree-sitter object exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
    // By default, freed memory goes back to the system after a second, which is longer than most runs.
    // SAFETY: no other thread exists yet.
    unsafe { mi_option_set_default(mi_option_purge_delay, 20) };
    // libgit2 would parse the tree of a large folder anew for each file that is looked up in it.
    // SAFETY: as above.
    let _ = unsafe { git2::opts::set_cache_object_limit(git2::ObjectType::Tree, 16 << 20) };
    ExitCode::from(libdoc::run(std::env::args_os()))
}
