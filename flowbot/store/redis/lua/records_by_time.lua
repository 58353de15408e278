-- ARGV: now, from, to, and the entry to start after, which was of the time `from`.
-- Gives the entries, and the time of the last if there are more.
local from, after = ARGV[2], ARGV[4]
local first
if tonumber(call('ZSCORE', BY_TIME, after) or '') == tonumber(from) then
  first = call('ZRANK', BY_TIME, after) + 1
else
  first = call('ZCOUNT', BY_TIME, '-inf', '(' .. from)
end
local left = call('ZCOUNT', BY_TIME, '-inf', ARGV[3]) - first
if left <= 0 then return {{}} end
local entries = call('ZRANGE', BY_TIME, first, first + math.min(left, MOST_WORK) - 1)
if left <= MOST_WORK then return {entries} end
return {entries, string.format('%d', tonumber(call('ZSCORE', BY_TIME, entries[#entries])))}
