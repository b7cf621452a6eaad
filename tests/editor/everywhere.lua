-- Hover and completion at every position of every example, and where each is cut short.
-- `$CUTS` is the number of seeded cuts of each file, or `all`.

local editor = require('editor')
local cuts = os.getenv('CUTS') or '6'
local tests = {}

--- The line, the UTF-16 column and the byte offset before each character, and at the end.
local function positions(text)
  local all, line, character = {}, 0, 0
  for offset, bytes in text:gmatch('()([^\128-\191][\128-\191]*)') do
    table.insert(all, { position = { line = line, character = character }, offset = offset - 1 })
    line, character = bytes == '\n' and line + 1 or line, bytes == '\n' and 0 or character + (#bytes == 4 and 2 or 1)
  end
  table.insert(all, { position = { line = line, character = character }, offset = #text })
  return all
end

--- Gives how many hovers and completions had something to say.
local function ask(places)
  local document, waiting, failures = editor.document().textDocument, 0, {}
  local answers = { hover = 0, completion = 0 }
  for _, place in ipairs(places) do
    for method in pairs(answers) do
      waiting = waiting + 1
      editor.send('textDocument/' .. method, { textDocument = document, position = place.position }, function(failure, result)
        table.insert(failures, failure and { method, place.position, failure.message })
        answers[method] = answers[method] + ((result and next(result)) and 1 or 0)
        waiting = waiting - 1
      end)
    end
    editor.wait(function() return waiting < 50 end)
  end
  editor.wait(function() return waiting == 0 end)
  editor.equal(failures, {})
  return answers
end

local examples = vim.fn.glob(os.getenv('TESTS') .. '/../../examples/**/*.dino', true, true)
assert(#examples > 0, 'there are no examples')
for _, path in ipairs(examples) do
  tests[path:match('examples/.*')] = function()
    editor.open(path)
    local text = editor.text()
    local places = positions(text)
    local answers = ask(places)
    assert(answers.hover > #places / 20 and answers.completion > #places / 20, vim.inspect(answers))

    -- The example's own file is never written to.
    vim.bo.readonly, vim.bo.endofline, vim.bo.fixendofline = false, false, false
    math.randomseed(#text)
    for turn = 1, cuts == 'all' and #places or tonumber(cuts) do
      local cut = cuts == 'all' and turn or math.random(#places)
      editor.type(text:sub(1, places[cut].offset))
      -- At the cut, in the words before it, and somewhere else.
      ask(vim.list_extend({ places[math.random(cut)] }, places, math.max(cut - 3, 1), cut))
    end
  end
end

editor.run(tests)
