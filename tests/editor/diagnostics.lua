-- Diagnostics as the text changes, their fixes, and formatting.

local editor = require('editor')
local equal, shows = editor.equal, editor.shows
local tests = {}

local function manifest(name, dependencies)
  return ('[package]\nname = "%s"\n[dependencies]\n%s'):format(name, dependencies or '')
end

local function quick_fixes(piece)
  local at = editor.at(piece)
  local range = { start = at.position, ['end'] = at.position }
  return editor.request('textDocument/codeAction', { textDocument = at.textDocument, range = range, context = { diagnostics = {} } })
end

local function format()
  local params = vim.lsp.util.make_formatting_params()
  vim.lsp.util.apply_text_edits(editor.request('textDocument/formatting', params) or {}, vim.fn.bufnr(), 'utf-16')
end

function tests.they_follow_unsaved_and_half_written_text()
  editor.open('typing/main.dino', 'fn main() {}\n')
  editor.type('fn main() {\n    let n: int = "one";\n    print(n.\n}')
  editor.request('textDocument/hover', editor.at('let ‸n'))
  local codes = vim.tbl_map(function(it) return it.code end, vim.diagnostic.get(0))
  equal({ codes[1], codes[2] }, { 'type-mismatch', 'syntax' })
  editor.type('fn main() {\n    let n = 1;\n}')
  shows({ 'unused-variable n' })
  editor.type('fn main() {}')
  shows({})
end

function tests.a_requirement_is_reported_at_the_call_as_soon_as_it_is_typed()
  editor.write({ ['generic/geo.dino'] = 'fn norm(p) { p.x + p.y }\nfn unrelated() { 1 + "a" }\n' })
  editor.open('generic/main.dino', 'fn main() { print(geo::norm({x: 1})); }\n')
  editor.request('textDocument/hover', editor.at('‸main'))
  local found = vim.diagnostic.get(0)[1]
  equal(found.code, 'no-field')
  equal(editor.places({ found.user_data.lsp.relatedInformation[1].location }), { 'geo.dino:1:y }' })
end

function tests.an_edit_shows_in_files_that_are_not_open()
  editor.write({ ['app/dino.toml'] = manifest('app'), ['app/src/main.dino'] = 'fn main() { print(util::twice(2)); }\n' })
  editor.open('app/src/util.dino', 'fn twice(n: int) { n * 2 }\n')
  editor.type('fn twice(n: str) { n + n }\nfn spare() {}')
  shows({ 'type-mismatch 2' }, 'app/src/main.dino')
  shows({ 'unused-function spare' })
  -- The warning is still there, and has moved, before the package has been checked again.
  editor.type('\nfn twice(n: int) { n + n }\nfn spare() {}')
  editor.request('textDocument/hover', editor.at('‸spare'))
  equal(vim.tbl_map(function(it) return { it.code, it.lnum } end, vim.diagnostic.get(0)), { { 'unused-function', 2 } })
  shows({}, 'app/src/main.dino')
end

function tests.a_module_counts_before_it_is_saved_and_after_it_changes_on_disk()
  editor.write({ ['fresh/dino.toml'] = manifest('fresh') })
  editor.open('fresh/src/main.dino', 'fn main() { a::f(); b::g(); }\n')
  shows({ 'unresolved-name a', 'unresolved-name b' })
  editor.open('fresh/src/a.dino')
  editor.type('fn f() {}')
  shows({ 'unresolved-name b' }, 'fresh/src/main.dino')
  editor.write({ ['fresh/src/b.dino'] = 'fn g() {}\n' })
  editor.notify('workspace/didChangeWatchedFiles', { changes = { { uri = vim.uri_from_fname(vim.fn.getcwd() .. '/fresh/src/b.dino'), type = 1 } } })
  shows({}, 'fresh/src/main.dino')
end

function tests.the_tests_folder_sees_its_package()
  editor.write({ ['lib/dino.toml'] = manifest('lib'), ['lib/src/lib.dino'] = 'pub fn one() { 1 }\n' })
  editor.open('lib/tests/one.dino', '#[test]\nfn works() { assert(lib::one() == 1 && lib::two()); }\n')
  shows({ 'unresolved-name two' })
end

function tests.a_broken_manifest_is_shown_there_and_in_the_open_file()
  editor.write({ ['broken/dino.toml'] = manifest('broken', 'gone = { path = "../gone" }\n') })
  editor.open('broken/src/main.dino', 'fn main() {}\n')
  shows({ 'manifest ' })
  editor.wait(function() return vim.diagnostic.get(vim.fn.bufadd('broken/dino.toml'))[1] end)
  equal(vim.diagnostic.get(vim.fn.bufnr('broken/dino.toml'))[1].lnum, 3)
end

function tests.a_fix_lands_right_after_emoji_with_crlf_and_a_byte_order_mark()
  editor.open('dós 🦕/main.dino', '\u{feff}fn main() { let é = "🦕🦕"; pirnt(é);\r\n    print("🦕 ${e}"); }\r\n')
  equal({ vim.bo.fileformat, vim.bo.bomb }, { 'dos', true })
  shows({ 'unresolved-name pirnt', 'unresolved-name e' })
  local fixes = quick_fixes('‸pirnt')
  equal({ #fixes, fixes[1].title, fixes[1].kind }, { 1, 'Change to `print`', 'quickfix' })
  vim.lsp.util.apply_workspace_edit(fixes[1].edit, 'utf-16')
  editor.contains(editor.text(), '"🦕🦕"; print(é);')
  shows({ 'unresolved-name e' })
end

function tests.a_byte_order_mark_that_the_editor_keeps_is_a_column()
  editor.open('mark/main.dino', '')
  editor.type('\u{feff}fn main() { nowhere; }')
  shows({ 'unresolved-name nowhere' })
end

function tests.formatting_gives_the_one_style_and_leaves_broken_text_alone()
  editor.open('style/main.dino', '// 🦕\r\nfn main(){\r\nlet a="🦕";print( a );\r\n}\r\nfn  _f( ) { }\r\n')
  format()
  equal(editor.text(), '// 🦕\nfn main() {\n    let a = "🦕";\n    print(a);\n}\nfn _f() {}')
  equal(editor.request('textDocument/formatting', vim.lsp.util.make_formatting_params()), {})
  editor.type('fn main( {')
  format()
  equal(editor.text(), 'fn main( {')
end

function tests.a_bad_request_ends_nothing()
  editor.open('bad/main.dino', 'fn main() {}\n')
  equal(select(2, editor.try('textDocument/hover', { position = 'here' })).code, -32602)
  equal(select(2, editor.try('dino/unknown', {})).code, -32601)
  local position = { line = 99, character = 99 }
  equal(editor.request('textDocument/hover', { textDocument = { uri = 'file:///no/such.dino' }, position = position }), nil)
  equal(editor.request('textDocument/hover', { textDocument = editor.document().textDocument, position = position }), nil)
  editor.contains(editor.request('textDocument/hover', editor.at('‸main')).contents.value, 'fn main()')
end

editor.run(tests)
