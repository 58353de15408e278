-- ARGV: now.
return call('ZCARD', BY_KEY) - call('ZCOUNT', BY_EXPIRY, '-inf', ARGV[1])
