-- The set-up of docs/editors.md in a real Neovim, with derivcheck on the PATH:
-- nvim --clean --headless -l tests/integrations/neovim.lua

local PATIENCE_MS = 120000

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
local setup = assert(manual:match("```lua\n(.-)```"), "the manual has no set-up")
local folder = vim.fn.tempname()
vim.fn.mkdir(folder, "p")
vim.fn.writefile({ "[symbols]", [['a, b' = "real"]] }, folder .. "/derivcheck.toml")
vim.fn.writefile({ "$$a + b = b + a$$" }, folder .. "/post.md")

local function wait_for(what, has_come)
  assert(vim.wait(PATIENCE_MS, has_come, 20), "timed out waiting for " .. what)
end

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

local function ticks()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 })
end

local function underlined()
  local pieces = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    local details = mark[4]
    if details.hl_group == "DiagnosticUnderlineError" then
      local lines = vim.api.nvim_buf_get_text(0, mark[2], mark[3], details.end_row, details.end_col, {})
      table.insert(pieces, table.concat(lines, "\n"))
    end
  end
  return pieces
end

local function chain(sign)
  return "𝑥é数 $$(a + b)^2 = a^2 + 2ab " .. sign .. " b^2 = (b + a)(a + b)$$"
end

vim.cmd("filetype on")
assert(load(setup))()
vim.cmd.edit(folder .. "/post.md")
wait_for("a tick", function() return ticks() == 1 end)

vim.api.nvim_feedkeys(vim.keycode("o<CR>" .. chain("-") .. "<Esc>"), "tx", false)
wait_for("the underline", function() return #underlined() > 0 end)
expect(underlined(), { "- b^2" })

vim.diagnostic.jump({ count = 1 })
local client = vim.lsp.get_clients({ name = "derivcheck" })[1]
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync("textDocument/hover", position, PATIENCE_MS).result
assert(hover.contents.value:find("left side"), hover.contents.value)

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the repair", function() return vim.fn.getline(3) == chain("+") end)
wait_for("the underline to go", function() return #underlined() == 0 and #vim.diagnostic.get(0) == 0 end)
expect(vim.fn.readfile(folder .. "/post.md"), { "$$a + b = b + a$$" })
print("Neovim: the typo was underlined, explained and mended")
