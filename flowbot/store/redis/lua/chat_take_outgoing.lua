-- The chat's score in the queue is the time until which its sender holds the outbox.
local queue, outbox = KEYS[1] .. ':' .. ARGV[2], base .. ':' .. ARGV[2]
local owner, now, hold_until, sent = ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local sender = outbox .. ':sender'

local held_until = redis.call('ZSCORE', queue, id)
if not held_until then return false end
if tonumber(held_until) > tonumber(now) and redis.call('GET', sender) ~= owner then return false end

if redis.call('LINDEX', outbox, '0') == sent then redis.call('LPOP', outbox) end
local item = redis.call('LINDEX', outbox, '0')
if item then
  redis.call('SET', sender, owner)
  redis.call('ZADD', queue, hold_until, id)
else
  redis.call('DEL', sender)
  redis.call('ZREM', queue, id)
end
return item
