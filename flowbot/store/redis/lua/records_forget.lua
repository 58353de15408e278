-- Taking rows out, with all that the indexes know of them.

-- Each collection of this shard that has a row, to the order of its last write.
local COLLECTIONS = string.match(prefix, '^.*}:') .. 'collections'

local function untag(key, tags)
  for tag in string.gmatch(tags, '%S+') do
    call('ZREM', TAGGED .. tag, key)
    work = work + 1
  end
end

-- The versions that are kept have numbers without gaps.
local function unindex_versions(key, from)
  while call('ZREM', BY_TIME, from .. ':' .. key) == 1 do
    from = from - 1
    work = work + 1
  end
end

local function forget_versions(key)
  local latest = call('HGET', NUMBERS, key)
  if latest then
    unindex_versions(key, tonumber(latest))
    call('HDEL', NUMBERS, key)
    call('UNLINK', VERSIONS .. key)
  end
end

local function forget(key)
  local tags = call('HGET', TAGS, key)
  if tags then
    untag(key, tags)
    call('HDEL', TAGS, key)
  end
  forget_versions(key)
  call('DEL', ROW .. key)
  call('ZREM', BY_KEY, key)
  call('ZREM', BY_ORDER, key)
  call('ZREM', BY_EXPIRY, key)
  call('ZREM', BY_TIME, ':' .. key)
  if call('EXISTS', BY_KEY) == 0 then call('HDEL', COLLECTIONS, prefix) end
  work = work + 9
end

local function forget_some(keys)
  for _, key in ipairs(keys) do
    if work >= MOST_WORK then break end
    forget(key)
  end
end
