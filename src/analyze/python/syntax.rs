//! Copies a tree-sitter tree into a flat array in one cursor walk, which makes navigation cheap during lowering.

use crate::model::Span;
use crate::prelude::*;
use std::cell::RefCell;
use std::sync::LazyLock;
use tree_sitter::{Language, Parser};

macro_rules! named_enum {
    ($name:ident { $($variant:ident = $($text:literal)|+),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { Other, $($variant),* }

        impl $name {
            fn from_name(name: &str) -> Self {
                match name { $($($text)|+ => Self::$variant,)* _ => Self::Other }
            }
        }
    };
}

named_enum!(Kind {
    AliasedImport = "aliased_import", ArgumentList = "argument_list", AsPattern = "as_pattern",
    Assert = "assert_statement", Assignment = "assignment", Attribute = "attribute",
    AugmentedAssignment = "augmented_assignment", Await = "await", Binary = "binary_operator", Block = "block",
    Boolean = "boolean_operator", Call = "call", CaseClause = "case_clause", CasePattern = "case_pattern",
    Chevron = "chevron", Class = "class_definition", ClassPattern = "class_pattern", Comment = "comment",
    Comparison = "comparison_operator",
    Comprehension = "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression",
    Concatenated = "concatenated_string", Conditional = "conditional_expression",
    Continuation = "line_continuation", Decorated = "decorated_definition", Decorator = "decorator",
    Delete = "delete_statement", Dictionary = "dictionary", DottedName = "dotted_name",
    DoubleSplat = "dictionary_splat" | "dictionary_splat_pattern", Elif = "elif_clause", Else = "else_clause",
    Error = "ERROR", Except = "except_clause", ExpressionStatement = "expression_statement",
    Finally = "finally_clause", For = "for_statement", ForClause = "for_in_clause", Function = "function_definition",
    GenericType = "generic_type", Global = "global_statement", Identifier = "identifier", If = "if_statement",
    IfClause = "if_clause", Import = "import_statement",
    ImportFrom = "import_from_statement" | "future_import_statement", Interpolation = "interpolation",
    Jump = "break_statement" | "continue_statement", Keyword = "keyword_argument",
    KeywordPattern = "keyword_pattern", KeywordSeparator = "keyword_separator", Lambda = "lambda",
    Literal = "integer" | "float" | "true" | "false" | "none" | "ellipsis", Match = "match_statement",
    MemberType = "member_type", Nonlocal = "nonlocal_statement", Not = "not_operator",
    OldStatement = "print_statement" | "exec_statement", Pair = "pair", Parenthesized = "parenthesized_expression",
    PositionalSeparator = "positional_separator", Raise = "raise_statement", Return = "return_statement",
    Sequence = "tuple" | "list" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern",
    Slice = "slice", Splat = "list_splat" | "list_splat_pattern" | "splat_pattern", String = "string",
    StringPart = "string_content" | "string_start" | "string_end", Subscript = "subscript", Try = "try_statement",
    Type = "type", TypeAlias = "type_alias_statement", Unary = "unary_operator", UnionType = "union_type",
    Walrus = "named_expression", While = "while_statement", Wildcard = "wildcard_import", With = "with_statement",
    Yield = "yield",
});

named_enum!(Field {
    Alias = "alias", Arguments = "arguments", Body = "body" | "consequence", Condition = "condition",
    Definition = "definition", Guard = "guard", Left = "left", ModuleName = "module_name", Name = "name",
    Parameters = "parameters", ReturnType = "return_type", Right = "right", Subject = "subject",
    Superclasses = "superclasses", Type = "type", TypeParameters = "type_parameters", Value = "value",
});

struct Grammar {
    language: Language,
    /// Indexed by tree-sitter's kind id. None for punctuation and keywords, which are not copied.
    kinds: Vec<Option<Kind>>,
    fields: Vec<Field>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language = Language::from(tree_sitter_python::LANGUAGE);
    let kinds = (0..language.node_kind_count() as u16)
        .map(|id| language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id)).map(Kind::from_name))
        .collect();
    let fields = (0..=language.field_count() as u16)
        .map(|id| language.field_name_for_id(id).map_or(Field::Other, Field::from_name))
        .collect();
    Grammar { language, kinds, fields }
});

thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));

/// Parses with this thread's parser.
pub fn parse_tree(text: &[u8]) -> Option<tree_sitter::Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&GRAMMAR.language).ok()?;
        parser.parse(text, None)
    })
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    field: Field,
    span: Span,
    /// The index after its last descendant.
    end: u32,
}

#[derive(Default)]
pub struct Syntax {
    /// The nodes in pre-order.
    entries: Vec<Entry>,
    pub comments: Vec<Span>,
    /// The offset of the first syntax error.
    pub first_error: Option<u32>,
}

impl Syntax {
    pub fn parse(text: &[u8]) -> Option<Syntax> {
        let tree = parse_tree(text)?;
        let grammar = &*GRAMMAR;
        let has_error = tree.root_node().has_error();
        let mut syntax = Syntax { entries: Vec::with_capacity(text.len() / 4), ..Syntax::default() };
        let mut cursor = tree.walk();
        let mut open: Vec<usize> = Vec::new();
        loop {
            let node = cursor.node();
            if has_error && syntax.first_error.is_none() && (node.is_error() || node.is_missing()) {
                syntax.first_error = Some(node.start_byte() as u32);
            }
            match grammar.kinds.get(node.kind_id() as usize).copied().unwrap_or(Some(Kind::Error)) {
                None | Some(Kind::Continuation | Kind::StringPart) => {}
                Some(Kind::Comment) => syntax.comments.push(Span::new(node.start_byte(), node.end_byte())),
                Some(kind) => {
                    let field = cursor.field_id().map_or(Field::Other, |id| grammar.fields[id.get() as usize]);
                    let index = syntax.entries.len();
                    let span = Span::new(node.start_byte(), node.end_byte());
                    syntax.entries.push(Entry { kind, field, span, end: index as u32 + 1 });
                    let is_leaf = match kind {
                        Kind::Identifier | Kind::Literal => true,
                        Kind::String => matches!(text.get(node.start_byte()), Some(b'"' | b'\'')),
                        _ => false,
                    };
                    if !is_leaf && cursor.goto_first_child() {
                        open.push(index);
                        continue;
                    }
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(index) = open.pop() else {
                    syntax.first_error = syntax.first_error.or(has_error.then_some(0));
                    return (!syntax.entries.is_empty()).then_some(syntax);
                };
                syntax.entries[index].end = syntax.entries.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    /// The nesting depth. A level is a block, a pair of brackets, or a link in a chain of operators or calls.
    /// Wrapper nodes are not counted, since each level has only a few.
    pub fn depth(&self) -> usize {
        use Kind::*;
        // For each open node: the end of its descendants, its kind and its level.
        let (mut open, mut deepest) = (Vec::<(u32, Kind, usize)>::new(), 0);
        for (entry, position) in self.entries.iter().zip(0..).filter(|(entry, position)| entry.end > position + 1) {
            while open.pop_if(|(end, ..)| *end <= position).is_some() {}
            let (_, parent, above) = open.last().copied().unwrap_or((0, Other, 0));
            let is_level = match entry.kind {
                // A method call is one link.
                Attribute => parent != Call,
                Assignment | AugmentedAssignment => parent != ExpressionStatement,
                Type => parent != Assignment,
                CasePattern => parent == ClassPattern,
                ArgumentList | Keyword | Pair | Interpolation | ForClause | IfClause | ExpressionStatement | Return
                | Function | Class | Decorated | If | Elif | Else | For | While | With | Try | Except | Finally
                | Match | CaseClause | ClassPattern | GenericType | UnionType | MemberType => false,
                Other => position > 0 && parent != GenericType,
                _ => true,
            };
            open.push((entry.end, entry.kind, above + usize::from(is_level)));
            deepest = deepest.max(above + usize::from(is_level));
        }
        deepest
    }

    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.entries.len() as u32).map(|index| Node { syntax: self, index })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'s> {
    syntax: &'s Syntax,
    index: u32,
}

impl<'s> Node<'s> {
    fn entry(self) -> &'s Entry {
        &self.syntax.entries[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn role(self) -> Field {
        self.entry().field
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn children(self) -> impl Iterator<Item = Node<'s>> + use<'s> {
        let end = self.entry().end;
        let at = move |index: u32| (index < end).then_some(Node { syntax: self.syntax, index });
        successors(at(self.index + 1), move |child| at(child.entry().end))
    }

    pub fn first(self) -> Option<Node<'s>> {
        self.children().next()
    }

    pub fn field(self, field: Field) -> Option<Node<'s>> {
        self.children().find(|child| child.role() == field)
    }

    pub fn child(self, kind: Kind) -> Option<Node<'s>> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The end of the node's last statement or operand. Its own span also covers trailing comments.
    pub fn code_end(self) -> u32 {
        let mut node = self;
        while node.kind() == Kind::Block
            || node.children().any(|child| matches!(child.kind(), Kind::Block | Kind::Function | Kind::Class))
        {
            match node.children().last() {
                Some(last) => node = last,
                None => break,
            }
        }
        node.span().end
    }
}
