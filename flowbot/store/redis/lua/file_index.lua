-- An index lives as long as the last of its files.
local entry, expires_at, ttl = unpack(ARGV)
redis.call('ZADD', KEYS[1], 'GT', expires_at, entry)
if redis.call('PTTL', KEYS[1]) < tonumber(ttl) then redis.call('PEXPIRE', KEYS[1], ttl) end
