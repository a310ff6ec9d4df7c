/** The syntax tree that @huggingface/jinja's parser gives. The library does not export these types. */

type Identifier = { type: 'Identifier'; value: string };
type Call = { type: 'CallExpression'; callee: Node; args: Node[] };
/** `name=value`, in a call or among a macro's parameters. */
type Named = { type: 'KeywordArgumentExpression'; key: Identifier; value: Node };

export type Parameter = Identifier | Named;

export type Node =
  // Statements
  | { type: 'Program'; body: Node[] }
  | { type: 'Comment' | 'Break' | 'Continue' }
  | { type: 'If'; test: Node; body: Node[]; alternate: Node[] }
  | { type: 'For'; loopvar: Node; iterable: Node; body: Node[]; defaultBlock: Node[] }
  | { type: 'Set'; assignee: Node; value: Node | null; body: Node[] }
  | { type: 'Macro'; name: Identifier; args: Parameter[]; body: Node[] }
  | { type: 'CallStatement'; call: Call; callerArgs: Parameter[] | null; body: Node[] }
  | { type: 'FilterStatement'; filter: Node; body: Node[] }
  // Expressions. Plain text between tags is a string literal.
  | Identifier
  | Call
  | { type: 'StringLiteral'; value: string }
  | { type: 'IntegerLiteral' | 'FloatLiteral'; value: number }
  | { type: 'ArrayLiteral' | 'TupleLiteral'; value: Node[] }
  | { type: 'ObjectLiteral'; value: Map<Node, Node> }
  | { type: 'MemberExpression'; object: Node; property: Node; computed: boolean }
  | { type: 'UnaryExpression'; operator: { value: string }; argument: Node }
  | { type: 'BinaryExpression'; operator: { value: string }; left: Node; right: Node }
  | { type: 'TestExpression'; operand: Node; negate: boolean; test: Identifier }
  | { type: 'FilterExpression'; operand: Node; filter: Node }
  | { type: 'Ternary'; condition: Node; trueExpr: Node; falseExpr: Node }
  /** `lhs if test`, with no `else`. */
  | { type: 'SelectExpression'; lhs: Node; test: Node }
  // These stand only in a subscript, or among a call's arguments.
  | { type: 'SliceExpression'; start?: Node; stop?: Node; step?: Node }
  | { type: 'SpreadExpression' | 'KeywordSpreadExpression'; argument: Node }
  | Named;

export type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>;
