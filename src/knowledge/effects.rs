//! Calls with side effects.

use super::table::{Table, is_listed};
use crate::prelude::*;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Effect {
    ChangesGlobalSettings,
    WritesFiles,
    ReadsFiles,
    OpensFiles,
    EvaluatesCode,
    RunsPrograms,
    UsesNetwork,
    Exits,
    Sleeps,
    Warns,
    Logs,
    Prints,
}

impl Effect {
    pub fn phrase(self) -> &'static str {
        match self {
            Effect::ChangesGlobalSettings => "changes process-wide settings",
            Effect::WritesFiles => "writes or removes files",
            Effect::ReadsFiles => "reads files",
            Effect::OpensFiles => "opens files",
            Effect::EvaluatesCode => "evaluates code",
            Effect::RunsPrograms => "runs programs",
            Effect::UsesNetwork => "uses the network",
            Effect::Exits => "exits the process",
            Effect::Sleeps => "sleeps",
            Effect::Warns => "warns",
            Effect::Logs => "logs",
            Effect::Prints => "prints",
        }
    }

    /// Whether the effect blocks on a disk, another process or the network.
    pub fn is_io(self) -> bool {
        matches!(self, Effect::WritesFiles | Effect::ReadsFiles | Effect::RunsPrograms | Effect::UsesNetwork)
    }
}

static EFFECTS: LazyLock<Table<Effect>> = LazyLock::new(|| {
    use Effect::*;
    Table::new(&[
        (ChangesGlobalSettings, "jax", "config.update distributed.initialize"),
        (ChangesGlobalSettings, "torch", "manual_seed set_default_dtype set_default_device set_num_threads"),
        (ChangesGlobalSettings, "tensorflow", "config.set_visible_devices random.set_seed"),
        (
            ChangesGlobalSettings,
            "",
            "random.seed numpy.random.seed logging.basicConfig os.chdir signal.signal atexit.register",
        ),
        (WritesFiles, "os", "remove unlink rename replace mkdir makedirs rmdir symlink chmod"),
        (WritesFiles, "tempfile", "NamedTemporaryFile mkstemp mkdtemp"),
        (WritesFiles, "shutil", "rmtree copy copy2 copyfile copytree move"),
        (WritesFiles, "", "numpy.save numpy.savez numpy.savetxt torch.save"),
        (ReadsFiles, "", "numpy.load numpy.loadtxt torch.load omegaconf.OmegaConf.load pandas.read_csv"),
        (RunsPrograms, "subprocess", "run call check_call check_output Popen getoutput"),
        (RunsPrograms, "os", "system popen execv execvp"),
        (UsesNetwork, "requests httpx", "get post put delete patch head request"),
        (
            UsesNetwork,
            "",
            "urllib.request.urlopen urllib.request.urlretrieve socket.create_connection socket.gethostbyname",
        ),
        (Exits, "", "sys.exit os._exit exit quit"),
        (EvaluatesCode, "", "exec eval"),
        (Sleeps, "time", "sleep"),
        (ChangesGlobalSettings, "", "std::env::set_current_dir std::panic::set_hook"),
        (
            WritesFiles,
            "",
            "std::fs::write std::fs::File::create std::fs::create_dir std::fs::create_dir_all std::fs::remove_file \
             std::fs::remove_dir std::fs::remove_dir_all std::fs::rename std::fs::copy tokio::fs::write",
        ),
        (
            ReadsFiles,
            "",
            "std::fs::read std::fs::read_to_string std::fs::read_dir std::fs::File::open tokio::fs::read tokio::fs::read_to_string",
        ),
        (RunsPrograms, "", "std::process::Command::new tokio::process::Command::new"),
        (
            UsesNetwork,
            "",
            "std::net::TcpStream::connect std::net::TcpListener::bind std::net::UdpSocket::bind \
             tokio::net::TcpStream::connect tokio::net::TcpListener::bind reqwest::get",
        ),
        (Exits, "", "std::process::exit std::process::abort"),
        (Sleeps, "", "std::thread::sleep tokio::time::sleep"),
        (
            Logs,
            "",
            "log::trace! log::debug! log::info! log::warn! log::error! \
             tracing::trace! tracing::debug! tracing::info! tracing::warn! tracing::error!",
        ),
        (Prints, "", "print! println! eprint! eprintln! dbg!"),
        (Warns, "warnings", "warn"),
        (
            Logs,
            "logging absl.logging logging.getLogger() logging.Logger()",
            "debug info warning warn error exception critical log",
        ),
        (Prints, "", "print pprint.pprint sys.stdout.write sys.stderr.write jax.debug.print click.echo"),
    ])
});

/// The effect of calling `name`. For `open` it depends on `mode`, which is None if not a literal.
pub fn effect_of(name: &str, mode: impl FnOnce() -> Option<String>) -> Option<Effect> {
    if matches!(name, "open" | "io.open" | "gzip.open" | "tensorflow.io.gfile.GFile") {
        let is_writing =
            |mode: String| if mode.contains(['w', 'a', 'x', '+']) { Effect::WritesFiles } else { Effect::ReadsFiles };
        return Some(mode().map_or(Effect::OpensFiles, is_writing));
    }
    EFFECTS.get(name)
}

pub const PATH_CLASSES: [&str; 2] = ["pathlib.Path", "etils.epath.Path"];

/// The effect of calling this method of one of [`PATH_CLASSES`].
pub fn effect_of_path_method(method: &str, mode: impl FnOnce() -> Option<String>) -> Option<Effect> {
    match method {
        "open" => effect_of(method, mode),
        "write_text" | "write_bytes" | "mkdir" | "unlink" | "touch" | "rmdir" | "rename" => Some(Effect::WritesFiles),
        "read_text" | "read_bytes" => Some(Effect::ReadsFiles),
        _ => None,
    }
}

/// Whether this attribute or method of a path gives another path.
pub fn gives_path(member: &str) -> bool {
    is_listed("parent absolute resolve expanduser joinpath relative_to with_name with_stem with_suffix", member)
}

pub fn gives_paths(method: &str) -> bool {
    matches!(method, "iterdir" | "glob" | "rglob")
}

/// Methods of lists, sets and dictionaries that change them.
pub fn is_mutator(method: &str) -> bool {
    matches!(
        method,
        "append"
            | "appendleft"
            | "extend"
            | "insert"
            | "add"
            | "update"
            | "remove"
            | "discard"
            | "clear"
            | "sort"
            | "reverse"
    ) || mutates_and_returns(method)
}

pub fn mutates_and_returns(method: &str) -> bool {
    matches!(method, "pop" | "popleft" | "popitem" | "setdefault")
}

/// Functions and methods that tell the user something, in any logging library.
pub fn is_announcement(function: &str) -> bool {
    is_listed("warn warning log info error print", function)
}

/// Functions and methods of libraries that annotate, cast, copy or wrap a value and leave it the same otherwise.
pub fn keeps_value(function: &str) -> bool {
    is_listed(
        "with_sharding_constraint with_logical_constraint reshard checkpoint_name optimization_barrier device_put \
         block_until_ready astype asarray cast type_as to contiguous copy deepcopy clone cloned copied into to_owned \
         to_string as_ref as_mut as_str as_slice iter into_iter unwrap expect context with_context map_err Ok Some",
        function,
    )
}
