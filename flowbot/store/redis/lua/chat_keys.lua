-- KEYS[1] is a shard's prefix and ARGV[1] a chat's escaped id.
-- An inbox entry is "until runs owner event_id event"; its owner may be empty.
local id = ARGV[1]
local base = KEYS[1] .. id
local inbox, due = base .. ':inbox', KEYS[1] .. ':due'

local function parse(entry)
  local _, last, held_until, runs, owner, event_id = string.find(entry, '^(%S+) (%d+) (%S*) (%S+) ')
  return held_until, runs, owner, event_id, last + 1
end
