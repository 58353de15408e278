-- An empty `chat` has not changed. An empty `timer` or `waiting_since` is none.
local owner, event_id, chat, recent, idle_ms = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local entry, receipt_end, receipt_ms, timer = ARGV[7], ARGV[8], ARGV[9], ARGV[10]
local waiting_since, history_mode, outbox_queue = ARGV[11], ARGV[12], ARGV[13]
local history = base .. ':history'

local entries = redis.call('LRANGE', inbox, '0', '1')
if not entries[1] then return 0 end
local _, _, holder, head_id = parse(entries[1])
if holder ~= owner or head_id ~= event_id then return 0 end

-- First a write that grows: if memory is full, Redis refuses it before anything has changed.
redis.call('SET', base .. ':recent', recent, 'PX', idle_ms)
if entry ~= '' then
  redis.call('SET', base .. ':seen:' .. event_id, receipt_end .. ' ' .. entry, 'PX', receipt_ms)
end
if chat ~= '' then
  redis.call('SET', base .. ':chat', chat)
  if waiting_since == '' then
    redis.call('ZREM', KEYS[1] .. ':waiting', id)
  else
    redis.call('ZADD', KEYS[1] .. ':waiting', waiting_since, id)
  end
end

if string.find(history_mode, 'clear', 1, true) then redis.call('DEL', history) end
if string.find(history_mode, 'add', 1, true) then redis.call('RPUSH', history, entry) end
if string.find(history_mode, 'trim', 1, true) then redis.call('LTRIM', history, '-1000', '-1') end
redis.call('PEXPIRE', history, idle_ms)

if outbox_queue then
  for index = 14, #ARGV do redis.call('RPUSH', base .. ':' .. outbox_queue, ARGV[index]) end
  redis.call('ZADD', KEYS[1] .. ':' .. outbox_queue, 'NX', '0', id)
end

redis.call('LPOP', inbox)
if entries[2] then timer = parse(entries[2]) end
if timer == '' then redis.call('ZREM', due, id) else redis.call('ZADD', due, timer, id) end
return 1
