-- The further arguments are what follows the chat's id in its other keys.
redis.call('DEL', inbox, base .. ':chat', base .. ':recent', base .. ':history')
redis.call('ZREM', due, id)
redis.call('ZREM', KEYS[1] .. ':waiting', id)
for index = 2, #ARGV do
  redis.call('DEL', base .. ARGV[index])
  if string.find(ARGV[index], '^:outbox') then redis.call('ZREM', KEYS[1] .. ARGV[index], id) end
end
