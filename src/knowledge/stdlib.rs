//! The standard modules and built-ins of Python 3.10 to 3.14.

use super::table::is_listed;
use crate::prelude::*;
use std::sync::LazyLock;

const MODULES: &str = "\
    __future__ _thread abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit \
    audioop base64 bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs \
    codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg \
    crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip \
    enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass \
    gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io \
    ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes \
    mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator \
    optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath \
    pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib \
    resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr \
    socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep \
    struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this \
    threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types \
    typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib \
    xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";

const BUILTINS: &str = "\
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError \
    BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError \
    ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception \
    ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError \
    ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError \
    KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented \
    NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError \
    PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning \
    StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError \
    TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError \
    UnicodeWarning UserWarning ValueError Warning ZeroDivisionError abs aiter all anext any ascii bin bool \
    breakpoint bytearray bytes callable chr classmethod compile complex delattr dict dir divmod enumerate eval exec \
    exit filter float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter \
    len list locals map max memoryview min next object oct open ord pow print property quit range repr reversed \
    round set setattr slice sorted staticmethod str sum super tuple type vars zip";

/// Built-in exceptions and their subclasses. Any not listed as a subclass derives from `Exception`.
const EXCEPTION_TREE: [(&str, &str); 14] = [
    ("ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"),
    ("BaseException", "BaseExceptionGroup Exception GeneratorExit KeyboardInterrupt SystemExit"),
    ("BaseExceptionGroup", "ExceptionGroup"),
    ("ConnectionError", "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"),
    ("ImportError", "ModuleNotFoundError"),
    ("IndentationError", "TabError"),
    ("LookupError", "IndexError KeyError"),
    ("NameError", "UnboundLocalError"),
    (
        "OSError",
        "\
    BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError \
    IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError",
    ),
    ("RuntimeError", "NotImplementedError PythonFinalizationError RecursionError"),
    ("SyntaxError", "IndentationError"),
    ("UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"),
    ("ValueError", "UnicodeError"),
    (
        "Warning",
        "\
    BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning \
    ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning",
    ),
];

/// Whether the top-level module `name` is part of the standard library.
pub fn contains(name: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| MODULES.split(' ').collect());
    SET.contains(name) || (name.starts_with('_') && SET.contains(&name[1..]))
}

pub fn is_builtin(name: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| BUILTINS.split(' ').collect());
    SET.contains(name)
}

/// Whether `except caught` catches `raised`.
pub fn is_exception_kind(raised: &str, caught: &str) -> bool {
    let canonical = |name| if matches!(name, "IOError" | "EnvironmentError") { "OSError" } else { name };
    let parent = |name: &&str| match EXCEPTION_TREE.iter().find(|(_, children)| is_listed(children, name)) {
        Some((parent, _)) => Some(*parent),
        None => (*name != "BaseException").then_some("Exception"),
    };
    successors(Some(canonical(raised)), parent).any(|name| name == canonical(caught))
}

/// Whether `function` is of the standard library, and none of those that make a class.
pub fn makes_instance(function: &str) -> bool {
    let package = function.split('.').next().unwrap_or_default();
    let makes_class = super::table::is_listed(
        "type collections.namedtuple typing.* enum.* dataclasses.* types.new_class abc.ABCMeta functools.* ctypes.*",
        function,
    );
    (contains(package) || is_builtin(function)) && !makes_class
}
