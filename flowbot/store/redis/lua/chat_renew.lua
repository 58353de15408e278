local owner, lease_end = ARGV[2], ARGV[3]

for index, entry in ipairs(redis.call('LRANGE', inbox, '0', '-1')) do
  local held_until, _, holder = parse(entry)
  if holder == owner then
    redis.call('LSET', inbox, index - 1, lease_end .. string.sub(entry, #held_until + 1))
    if index == 1 then redis.call('ZADD', due, lease_end, id) end
  end
end
