(comment) @comment
(string) @string
[(integer) (float)] @number
[(true) (false) (none)] @constant
(function_definition name: (identifier) @function)
(class_definition name: (identifier) @type)
(call function: [(identifier) @function (attribute attribute: (identifier) @function)])
(decorator ["@" (identifier) (attribute)] @attribute)
(type (identifier) @type)
["and" "as" "assert" "async" "await" "break" "case" "class" "continue" "def" "del" "elif" "else" "except" "finally"
 "for" "from" "global" "if" "import" "in" "is" "lambda" "match" "nonlocal" "not" "or" "pass" "raise" "return" "try"
 "while" "with" "yield"] @keyword
