//! What calls into JAX, Flax, NumPy, PyTorch and Rust's libraries mean for speed and memory.

use super::table::Table;
use crate::prelude::*;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Cost {
    Allocation,
    Recomputation,
    Offload,
    Cache,
    Compilation,
    PerShard,
    Scan,
    Vectorisation,
    Kernel,
    Differentiation,
    Collective,
    HostSync,
    Threads,
}

static COSTS: LazyLock<Table<Cost>> = LazyLock::new(|| {
    use Cost::*;
    Table::new(&[
        (Allocation, "jax.numpy numpy torch", "zeros ones empty full eye"),
        (
            Allocation,
            "",
            "Vec::with_capacity String::with_capacity std::collections::HashMap::with_capacity \
             std::collections::VecDeque::with_capacity std::alloc::alloc std::alloc::alloc_zeroed",
        ),
        (
            Threads,
            "",
            "std::thread::spawn std::thread::scope rayon::join rayon::scope tokio::spawn tokio::task::spawn_blocking",
        ),
        (Recomputation, "jax flax.linen flax.nnx", "checkpoint remat"),
        (
            Recomputation,
            "",
            "jax.ad_checkpoint.checkpoint jax.ad_checkpoint.checkpoint_name torch.utils.checkpoint.checkpoint",
        ),
        (Offload, "jax.checkpoint_policies", "save_and_offload_only_these_names offload_dot_with_no_batch_dims"),
        (Cache, "functools", "cache lru_cache"),
        (
            Compilation,
            "",
            "jax.jit jax.pmap jax.experimental.pjit.pjit flax.linen.jit flax.nnx.jit torch.compile torch.jit.script",
        ),
        (Compilation, "", "numba.jit numba.njit tensorflow.function"),
        (PerShard, "jax jax.experimental.shard_map flax.nnx", "shard_map"),
        (Scan, "jax.lax flax.linen flax.nnx", "scan fori_loop while_loop associative_scan"),
        (Vectorisation, "jax flax.linen flax.nnx torch", "vmap"),
        (Kernel, "", "jax.experimental.pallas.pallas_call triton.jit jax.lax.ragged_dot jax.nn.dot_product_attention"),
        (Kernel, "torch.nn.functional", "scaled_dot_product_attention"),
        (Differentiation, "jax flax.nnx", "grad value_and_grad vjp jvp eval_shape"),
        (
            Collective,
            "jax.lax",
            "psum pmean pmax pmin all_gather all_to_all ragged_all_to_all psum_scatter ppermute pshuffle",
        ),
        (Collective, "jax.experimental.multihost_utils", "process_allgather broadcast_one_to_all sync_global_devices"),
        (
            Collective,
            "torch.distributed",
            "all_reduce all_gather all_gather_into_tensor reduce_scatter all_to_all broadcast barrier",
        ),
        (HostSync, "", "jax.block_until_ready jax.device_get jax.effects_barrier torch.cuda.synchronize"),
    ])
});

pub fn cost_of(name: &str) -> Option<Cost> {
    COSTS.get(name)
}

/// The cost of a method that only arrays have, so the receiver's type need not be known.
pub fn cost_of_method(method: &str) -> Option<Cost> {
    (method == "block_until_ready").then_some(Cost::HostSync)
}

/// Whether `name` takes a function and returns, or runs, a transformed one.
pub fn is_transformation(name: &str) -> bool {
    use Cost::*;
    matches!(
        cost_of(name),
        Some(Recomputation | Compilation | PerShard | Scan | Vectorisation | Kernel | Differentiation)
    )
}

pub const DONATION_KEYWORDS: [&str; 2] = ["donate_argnums", "donate_argnames"];

/// Whether a comment or docstring is about speed or memory.
pub fn is_about_performance(text: &str) -> bool {
    const STEMS: [&str; 14] = [
        "slow",
        "faster",
        "speed",
        "performan",
        "efficien",
        "inefficien",
        "expensive",
        "memory",
        "latency",
        "throughput",
        "overhead",
        "optimiz",
        "optimis",
        "hbm",
    ];
    text.split(|c| !is_name_char(c)).map(str::to_ascii_lowercase).any(|word| {
        matches!(word.as_str(), "perf" | "oom" | "ooms")
            || (STEMS.iter().any(|stem| word.starts_with(stem))
                && !word.contains('_')
                && !word.starts_with("optimizer")
                && !word.starts_with("optimiser"))
    })
}

/// Whether a configuration key's name suggests that it tunes speed or memory.
pub fn is_tuning_key(key: &str) -> bool {
    const WORDS: [&str; 12] = [
        "tile",
        "remat",
        "offload",
        "prefetch",
        "parallelism",
        "fused",
        "unroll",
        "scan",
        "precision",
        "workers",
        "microbatches",
        "accumulation",
    ];
    key.split(['_', '.']).any(|word| WORDS.contains(&word))
        || ["batch_size", "block_size", "chunk_size", "buffer_size"].iter().any(|word| key.contains(word))
}
