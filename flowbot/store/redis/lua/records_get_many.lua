-- ARGV: now, then keys. Gives how many were looked up, and their live rows as a JSON array.
local rows, bytes, done = {}, 0, 0
while done < #ARGV - 1 and done < MOST_WORK and bytes < MOST_BYTES do
  done = done + 1
  local row = call('GET', ROW .. ARGV[done + 1])
  if row then bytes = bytes + #row end
  if is_live(row) then rows[#rows + 1] = row end
end
return {done, '[' .. table.concat(rows, ',') .. ']'}
