//! Enough of Rust's standard library to follow repository types through it.

use super::table::is_listed;

/// How a method's return type derives from its receiver's type.
#[derive(Clone, Copy)]
pub enum ReturnShape {
    Receiver,
    /// What an `Option`, a `Result` or a cell holds.
    Content,
    LockedContent,
    MaybeItem,
    /// An `Option` of a map's value, or of another collection's item.
    MaybeValue,
    Items,
    Keys,
    Values,
    NumberedItems,
    FlattenedItems,
    /// These three wrap the closure's result (or its items) in the receiver's container type, or in an `Option`.
    Mapped,
    MappedAndFlattened,
    MaybeMapped,
}

pub fn is_standard_crate(name: &str) -> bool {
    is_listed("std core alloc proc_macro test", name)
}

pub fn is_in_prelude(name: &str) -> bool {
    is_listed(
        "Box Option Some None Result Ok Err String Vec Iterator IntoIterator DoubleEndedIterator ExactSizeIterator \
         Default Clone From Into AsRef Fn FnMut FnOnce Drop Send Sync Copy Sized str bool char u8 u16 u32 u64 u128 usize \
         i8 i16 i32 i64 i128 isize f32 f64",
        name,
    )
}

/// Smart pointers and guards, which dereference to their contents.
pub fn is_pointer(name: &str) -> bool {
    is_listed(
        "Box Rc Arc Cow Pin Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock LazyCell Lazy ManuallyDrop",
        name,
    )
}

pub fn is_cell(name: &str) -> bool {
    is_listed("RefCell Mutex RwLock OnceLock OnceCell", name)
}

pub fn is_map(name: &str) -> bool {
    is_listed("HashMap BTreeMap IndexMap FxHashMap AHashMap", name)
}

pub const SLICE: &str = "[]";
pub const ITERATOR: &str = "Iterator";

/// Types whose first argument is the type of their items.
pub fn is_sequence(name: &str) -> bool {
    is_listed(
        "[] Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet IndexSet FxHashSet SmallVec Option Result \
         Iterator IntoIterator DoubleEndedIterator ExactSizeIterator",
        name,
    )
}

/// What `method` returns on one of the standard types above.
pub fn result_of(method: &str) -> Option<ReturnShape> {
    use ReturnShape::*;
    let rows = [
        (
            Receiver,
            "clone cloned copied as_ref as_mut as_deref as_deref_mut as_slice to_vec to_owned filter rev skip take skip_while \
             take_while chain peekable step_by inspect inspect_err or or_else map_err by_ref context with_context ok transpose",
        ),
        (
            Content,
            "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut get_or_init get_or_insert_with into_inner",
        ),
        (LockedContent, "lock read write"),
        (
            MaybeItem,
            "next next_back peek first last first_mut last_mut find rfind pop pop_front pop_back front back nth min max min_by \
             max_by min_by_key max_by_key ok_or ok_or_else",
        ),
        (MaybeValue, "get get_mut"),
        (Items, "iter iter_mut into_iter drain par_iter into_par_iter"),
        (Keys, "keys into_keys"),
        (Values, "values values_mut into_values"),
        (NumberedItems, "enumerate"),
        (FlattenedItems, "flatten"),
        (Mapped, "map"),
        (MappedAndFlattened, "and_then filter_map flat_map map_while"),
        (MaybeMapped, "find_map"),
    ];
    rows.into_iter().find(|(_, methods)| is_listed(methods, method)).map(|(gives, _)| gives)
}

/// Methods that call their closure with one item of their receiver.
pub fn hands_items(method: &str) -> bool {
    is_listed(
        "map map_or filter filter_map flat_map find find_map rfind for_each try_for_each any all position and_then inspect \
         is_some_and is_none_or is_ok_and retain take_while skip_while map_while partition partition_point min_by_key \
         max_by_key sort_by_key sort_by_cached_key sort_unstable_by_key",
        method,
    )
}

/// Methods that an external type probably has itself, whatever repository traits it also implements.
pub fn is_common_method(method: &str) -> bool {
    result_of(method).is_some()
        || hands_items(method)
        || is_mutator(method)
        || is_listed(
            "new len is_empty contains contains_key as_str as_bytes capacity reserve parse to_string eq cmp fmt from into",
            method,
        )
}

pub fn is_mutator(method: &str) -> bool {
    is_listed(
        "push push_str push_back push_front pop pop_back pop_front insert remove clear extend extend_from_slice append \
         truncate retain drain sort sort_by sort_by_key sort_unstable dedup reverse resize swap_remove \
         get_or_insert get_or_insert_with",
        method,
    )
}

pub fn is_range(name: &str) -> bool {
    is_listed("Range RangeFrom RangeFull RangeInclusive RangeTo RangeToInclusive", name)
}

/// Methods of libraries' types, such as a regex match or a syntax node, that return a range of offsets.
pub fn returns_range(method: &str) -> bool {
    is_listed("range byte_range", method)
}

/// Whether a function or method of the standard library, or of rayon, calls a function that it is given.
pub fn calls_its_argument(name: &str) -> bool {
    is_listed(
        "map map_* filter filter_map flat_map flat_map_iter for_each try_for_each find find_map any all position \
         rposition fold try_fold reduce scan inspect partition partition_point take_while skip_while and_then or_else \
         unwrap_or_else ok_or_else is_some_and is_ok_and is_none_or then retain sort_by* sort_unstable_by* min_by* \
         max_by* dedup_by* binary_search_by* or_insert_with get_or_insert_with get_or_init resize_with repeat_with \
         from_fn successors spawn with split rsplit splitn split_once rsplit_once starts_with ends_with contains \
         trim_matches trim_start_matches trim_end_matches rfind",
        name,
    )
}

/// Methods that give an `Option` for an `Option`, and a `Result` for a `Result`.
pub fn keeps_wrapper(method: &str) -> bool {
    is_listed("as_ref as_mut as_deref as_deref_mut clone cloned copied map and_then or or_else", method)
}

/// The methods of a `Result` that leave it an error if it is one.
pub fn keeps_error(method: &str) -> bool {
    is_listed("context with_context wrap_err wrap_err_with map_err inspect_err map and_then inspect", method)
}

/// Whether a derived or external function of this name, with so many arguments, gives a value of its own type.
pub fn makes_own_type(function: &str, arguments: usize) -> bool {
    matches!((function, arguments), ("default" | "parse" | "from_args", 0) | ("from" | "parse_from", 1))
}

pub fn returns_option(method: &str) -> bool {
    is_listed(
        "get get_mut first last next next_back nth pop pop_front pop_back peek find rfind position min max min_by* max_by* \
         take ok checked_* strip_prefix strip_suffix split_once rsplit_once to_str parent file_name file_stem extension",
        method,
    )
}

pub fn returns_result(method: &str) -> bool {
    is_listed(
        "parse lock try_into try_from from_str from_utf8 write writeln write_all write_fmt flush read_to_string read_line \
         recv send canonicalize metadata current_dir map_err ok_or ok_or_else",
        method,
    )
}

/// The options of derive macros whose value is the path of a function or module, in a string.
pub fn names_function(option: &str) -> bool {
    is_listed(
        "default with serialize_with deserialize_with skip_serializing_if getter function custom schema_with",
        option,
    )
}
