-- ARGV: now, the order to start after, limit.
-- Gives the order of the last key looked at ('' at the end), and a JSON array of rows.
local limit = math.min(tonumber(ARGV[3]), MOST_WORK)
local keys = call('ZRANGEBYSCORE', BY_ORDER, '(' .. ARGV[2], '+inf', 'LIMIT', '0', limit)
local rows, bytes, last = {}, 0, nil
for at, key in ipairs(keys) do
  local row = call('GET', ROW .. key)
  if row then bytes = bytes + #row end
  if is_live(row) then rows[#rows + 1] = row end
  if bytes >= MOST_BYTES or at == limit then
    last = key
    break
  end
end
local cursor = last and string.format('%d', tonumber(call('ZSCORE', BY_ORDER, last))) or ''
return {cursor, '[' .. table.concat(rows, ',') .. ']'}
