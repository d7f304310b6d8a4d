[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
[(integer_literal) (float_literal) (boolean_literal)] @number
[(type_identifier) (primitive_type)] @type
[(attribute_item) (inner_attribute_item) (lifetime)] @attribute
(function_item name: (identifier) @function)
(function_signature_item name: (identifier) @function)
(macro_invocation macro: (identifier) @function "!" @function)
(call_expression function: [
  (identifier) @function
  (field_expression field: (field_identifier) @function)
  (scoped_identifier name: (identifier) @function)])
["as" "async" "await" "break" "const" "continue" "dyn" "else" "enum" "extern" "fn" "for" "if" "impl" "in" "let" "loop"
 "macro_rules!" "match" "mod" "move" "pub" "ref" "return" "static" "struct" "trait" "type" "union" "unsafe" "use"
 "where" "while" (crate) (mutable_specifier) (self) (super)] @keyword
