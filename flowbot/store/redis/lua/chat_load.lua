return redis.call('MGET', base .. ':chat', base .. ':recent')
