local owner, now, lease_end, event_id, event = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local MAX_INBOX = 1000

local kept = redis.call('MGET', base .. ':chat', base .. ':recent', base .. ':seen:' .. event_id)
if kept[3] then
  local _, last, receipt_end = string.find(kept[3], '^(%S+) ')
  if tonumber(receipt_end) > tonumber(now) then return string.sub(kept[3], last + 1) end
end

local entries = redis.call('LRANGE', inbox, '0', '-1')
local is_new = event ~= ''
for _, entry in ipairs(entries) do
  is_new = is_new and select(4, parse(entry)) ~= event_id
end
if is_new then
  if #entries >= MAX_INBOX then return -1 end
  local held_until, runs = lease_end, ' 1 '
  if owner == '' then held_until, runs = now, ' 0 ' end
  redis.call('RPUSH', inbox, held_until .. runs .. owner .. ' ' .. event_id .. ' ' .. event)
  if #entries == 0 then
    redis.call('ZADD', due, held_until, id)
    if owner ~= '' then return {kept[1], kept[2]} end
  end
end
if owner == '' or #entries == 0 then return 0 end

local held_until, runs, holder, head_id, start = parse(entries[1])
if holder ~= owner then
  if holder ~= '' and tonumber(held_until) > tonumber(now) then return 0 end
  runs = string.format('%d', runs + 1)
end
local head = string.sub(entries[1], start)
redis.call('LSET', inbox, '0', table.concat({lease_end, runs, owner, head_id, head}, ' '))
redis.call('ZADD', due, lease_end, id)
return {kept[1], kept[2], head_id, head, runs}
