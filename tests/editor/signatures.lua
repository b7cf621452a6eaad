-- Functions at the types at which they are used, and the action that writes those.

local editor = require('editor')
local equal, contains = editor.equal, editor.contains
local tests = {}

local function hover(piece)
  return editor.request('textDocument/hover', editor.at(piece)).contents.value
end

local function actions(piece)
  local at = editor.at(piece)
  local range, context = { start = at.position, ['end'] = at.position }, { diagnostics = {}, only = { 'refactor' } }
  return editor.request('textDocument/codeAction', { textDocument = at.textDocument, range = range, context = context })
end

function tests.callers_are_found_in_files_that_are_not_open()
  editor.write({
    ['uses/dino.toml'] = '[package]\nname = "uses"\n',
    ['uses/src/middle.dino'] = 'use package::inner as renamed;\npub fn outer(x) { package::chained(x) + renamed(x) }\n',
    ['uses/src/far.dino'] = 'pub fn far() { package::middle::outer("a") + package::varied([1]) }\n',
    ['uses/tests/all.dino'] = '#[test]\nfn it() { uses::tested(1.5); uses::varied("a"); }\n',
  })
  editor.open('uses/src/lib.dino', [[
pub fn chained(x) { x.len() }
pub fn inner(x) { x.len() }
pub fn tested(x) { x * x }
pub fn varied(x) { x.len() }
/// ```
/// print(shown(true));
/// ```
pub fn shown(x) { [x] }
]])
  contains(hover('fn ‸chained'), 'fn chained(x: str) -> int')
  contains(hover('fn ‸tested'), 'fn tested(x: real) -> real')
  contains(hover('fn ‸varied'), 'fn varied<X>(x: X) -> R where X.len() -> R')
  contains(hover('fn ‸shown'), 'fn shown(x: bool) -> [bool]')
  contains(hover('fn ‸inner'), 'fn inner(x: str) -> int')
  contains(hover('[‸x]'), 'x: bool')
end

function tests.an_operator_is_a_use_of_its_method()
  editor.write({
    ['operator/dino.toml'] = '[package]\nname = "operator"\n',
    ['operator/src/far.dino'] = 'pub fn far() { package::Sum {n: 1} + 2 }\n',
  })
  editor.open('operator/src/lib.dino', 'pub struct Sum { n: int }\nimpl Sum { fn add(self, more) { self.n + more } }\n')
  contains(hover('fn ‸add'), 'fn add(self, more: int) -> int')
end

function tests.the_shown_signature_can_be_written()
  local rest = '\nfn main() { print(pad("a", (1, 2), 3)); }'
  editor.open('write/main.dino', 'fn pad(text, (a, b), n: int) { text.len() + a + b + n }' .. rest)
  equal(actions('text.‸len'), {})
  local offered = actions('fn ‸pad')
  equal({ #offered, offered[1].title }, { 1, 'Write the signature of `pad`' })
  vim.lsp.util.apply_workspace_edit(offered[1].edit, 'utf-16')
  local written = 'fn pad(text: str, (a, b): (int, int), n: int) -> int { text.len() + a + b + n }' .. rest
  equal(editor.text(), written)
  editor.type(written)
  equal({ actions('fn ‸pad'), actions('fn ‸main') }, { {}, {} })
end

function tests.a_signature_is_not_written_if_that_would_change_the_program()
  editor.open('refuse/main.dino', [[
mod shapes { pub struct Dot {} pub struct Line {} }
struct Line {}
fn unnamed(x) { x }
fn shadowed(x) { x }
fn varied(x) { x }
fn unused(x) { x }
fn plain(x) { x }
fn main() { unnamed(shapes::Dot {}); shadowed(shapes::Line {}); varied(1); varied("a"); plain(Line {}); }
]])
  local counts = vim.tbl_map(function(name) return #actions('fn ‸' .. name) end, { 'unnamed', 'shadowed', 'varied', 'unused', 'plain' })
  equal(counts, { 0, 0, 0, 0, 1 })
end

editor.run(tests)
