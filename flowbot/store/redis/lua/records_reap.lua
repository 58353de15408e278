-- ARGV: now; at NEVER, every row goes. Gives 1 if there may be more to do.
local keys
if ARGV[1] == NEVER then
  keys = call('ZRANGE', BY_KEY, '0', '99')
else
  keys = call('ZRANGEBYSCORE', BY_EXPIRY, '-inf', ARGV[1], 'LIMIT', '0', '100')
end
forget_some(keys)
return work >= MOST_WORK and 1 or 0
