-- Gives the size and the expiry of the owner's live file, having put that off if need be.
local owner, now, wanted, ttl = unpack(ARGV)
local file = redis.call('HMGET', KEYS[1], 'owner', 'expires_at')
if file[1] ~= owner or tonumber(file[2]) <= tonumber(now) then return false end
if tonumber(wanted) > tonumber(file[2]) then
  file[2] = wanted
  redis.call('HSET', KEYS[1], 'expires_at', wanted)
  redis.call('PEXPIRE', KEYS[1], ttl)
end
return {redis.call('HSTRLEN', KEYS[1], 'content'), file[2]}
