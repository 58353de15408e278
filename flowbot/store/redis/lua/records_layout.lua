-- A collection's keys. Only rows and versions hold data, and Redis expires those by itself.
local prefix = KEYS[1]
local ROW = prefix .. 'row:'            -- + key: a JSON array that starts as HEAD says
local VERSIONS = prefix .. 'versions:'  -- + key: a list of earlier rows, oldest first
local TAGGED = prefix .. 'tagged:'      -- + tag: keys, in order
local BY_KEY = prefix .. 'keys'
local BY_ORDER = prefix .. 'order'
local BY_EXPIRY = prefix .. 'expiry'
local BY_TIME = prefix .. 'times'       -- ':key' for a row, 'N:key' for its Nth version
local TAGS = prefix .. 'tags'           -- key to its tags, escaped and joined by spaces
local NUMBERS = prefix .. 'numbers'     -- key to the N of its latest version

-- Order, expiry, update, history, then creation and id together, then where the rest starts.
local HEAD = '^%[(%d+),(-?%d+),(-?%d+),(-?%d+),(-?%d+,"[^"]*"),()'
local NEVER = '9000000000000000'
local now = tonumber(ARGV[1])
local call = redis.call

-- Commands so far. A script that could go on for long stops at MOST_WORK, about 2 ms.
local work, MOST_WORK, MOST_BYTES = 0, 500, 1048576

local function is_live(row)
  return row and row ~= '' and tonumber(string.match(row, '^%[%d+,(-?%d+)')) > now
end

local function head_of(key)
  return call('GETRANGE', ROW .. key, '0', '170')
end
