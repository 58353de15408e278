-- ARGV: now, key, token, the longest ttl of its receipt. Gives '1' if there was a live row.
local key, RECEIPT, ttl = ARGV[2], prefix .. 'receipt:' .. ARGV[3], tonumber(ARGV[4])
local receipt = call('GET', RECEIPT)
if receipt then return receipt end

local head = head_of(key)
receipt = is_live(head) and '1' or '0'
if receipt == '1' then ttl = math.min(ttl, select(2, string.match(head, HEAD)) - now) end
forget(key)
call('SET', RECEIPT, receipt, 'PX', string.format('%d', ttl))
return receipt
