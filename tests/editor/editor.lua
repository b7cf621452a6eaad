-- Headless Neovim as the user of `dinoc lsp`. `$DINOC` is the program, and the current folder is the workspace.
-- Neovim works out every position that is sent and applies every range that comes back, so it checks the server's.

local editor = {}
local PATIENCE = 120 * 1000
local client, complaints, status

vim.o.hidden, vim.o.swapfile, vim.o.virtualedit = true, false, 'onemore'

function editor.equal(found, expected)
  if not vim.deep_equal(found, expected) then
    error(('expected %s\n but found %s'):format(vim.inspect(expected), vim.inspect(found)), 2)
  end
end

function editor.contains(text, part)
  assert(text and text:find(part, 1, true), ('no %q in %s'):format(part, vim.inspect(text)))
end

function editor.wait(is_done)
  assert(vim.wait(PATIENCE, function() return is_done() or status ~= nil end, 1), 'no answer came')
end

--- Takes the text of each file by its path.
function editor.write(files)
  for path, text in pairs(files) do
    vim.fn.mkdir(vim.fn.fnamemodify(path, ':h'), 'p')
    local file = assert(io.open(path, 'wb'))
    file:write(text)
    file:close()
  end
end

function editor.open(path, text)
  editor.write({ [path] = text })
  vim.cmd('silent edit ' .. vim.fn.fnameescape(path))
  vim.lsp.buf_attach_client(0, client.id)
end

--- Replaces the buffer's text, and saves nothing.
function editor.type(text)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text, '\n', true))
end

function editor.text(path)
  return table.concat(vim.api.nvim_buf_get_lines(path and vim.fn.bufnr(path) or 0, 0, -1, true), '\n')
end

--- Moves the cursor to the `‸` of a piece of one line, and gives the parameters of a request about that place.
function editor.at(piece)
  local before, after = piece:match('(.*)‸(.*)')
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = line:find(before .. after, 1, true)
    if start then
      vim.api.nvim_win_set_cursor(0, { number, start - 1 + #before })
      return vim.lsp.util.make_position_params(0, client.offset_encoding)
    end
  end
  error('the text has no ' .. piece, 2)
end

function editor.document()
  return { textDocument = vim.lsp.util.make_text_document_params() }
end

function editor.notify(method, params)
  client.notify(method, params)
end

function editor.send(method, params, handle)
  assert(client.request(method, params, handle, vim.api.nvim_get_current_buf()), 'the server has ended')
end

--- Gives the result and the error.
function editor.try(method, params)
  local answer
  editor.send(method, params, function(failure, result) answer = { result = result, failure = failure } end)
  editor.wait(function() return answer end)
  return answer.result, answer.failure
end

function editor.request(method, params)
  local result, failure = editor.try(method, params)
  assert(not failure, vim.inspect(failure))
  return result
end

--- As `file:line:the rest of the line from there`.
function editor.places(locations)
  return vim.tbl_map(function(item)
    return ('%s:%d:%s'):format(vim.fn.fnamemodify(item.filename, ':t'), item.lnum, item.text:sub(item.col))
  end, vim.lsp.util.locations_to_items(locations, client.offset_encoding))
end

--- Waits until a file's diagnostics, each as its code and the text that it marks, are these.
function editor.shows(expected, path)
  local function shown()
    local buffer = path and vim.fn.bufadd(path) or 0
    vim.fn.bufload(buffer == 0 and '%' or buffer)
    return vim.tbl_map(function(it)
      local line = vim.api.nvim_buf_get_lines(buffer, it.lnum, it.lnum + 1, false)[1] or ''
      return it.code .. ' ' .. line:sub(it.col + 1, it.end_lnum == it.lnum and it.end_col or -1)
    end, vim.diagnostic.get(buffer))
  end
  vim.wait(PATIENCE / 4, function() return vim.deep_equal(shown(), expected) end, 10)
  editor.equal(shown(), expected)
end

local function start()
  complaints = {}
  local id = vim.lsp.start_client({
    cmd = { assert(os.getenv('DINOC'), 'set DINOC'), 'lsp' },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
    -- The server says so when it has caught a panic.
    handlers = { ['window/logMessage'] = function(_, it) table.insert(complaints, it.message) end },
    on_exit = function(code, signal) status = code + signal end,
  })
  client = vim.lsp.get_client_by_id(id)
  editor.wait(function() return client.initialized end)
end

--- Runs each function of a table on one server, and ends Neovim with a status that says whether all went well.
function editor.run(tests)
  local failures = 0
  local function attempt(name, test)
    local passed, why = xpcall(test, debug.traceback)
    io.stdout:write(passed and ('ok ' .. name .. '\n') or ('FAILED %s: %s\n'):format(name, why))
    failures = failures + (passed and 0 or 1)
  end
  attempt('the server starts', start)
  local names = vim.tbl_keys(tests)
  table.sort(names)
  for _, name in ipairs(names) do
    attempt(name, tests[name])
    vim.cmd('silent %bwipeout!')
  end
  attempt('the server ends well, and has caught no panic', function()
    client.stop()
    editor.wait(function() return status end)
    editor.equal({ status, complaints }, { 0, {} })
  end)
  os.exit(failures == 0 and 0 or 1)
end

return editor
