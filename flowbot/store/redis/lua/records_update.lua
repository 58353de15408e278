-- Compare and set. Gives the token's first receipt, or 1 if the change is made, 0 if a row has
-- changed since it was read, and -1 if it is another writer's turn.
-- ARGV: now, token, receipt, its ttl, for how long to claim the next turn, whether to
-- remove, how many keys; each key with the order of its row (0 for none); then rows.
local token, claim_ms = ARGV[2], ARGV[5]
local RECEIPT, TURN = prefix .. 'receipt:' .. token, prefix .. 'turn:' .. ARGV[8]
local first_row = 8 + 2 * ARGV[7]

local receipt = call('GET', RECEIPT)
if receipt then return receipt end

local claimant = call('GET', TURN)
if claimant and claimant ~= token then return -1 end
for at = 8, first_row - 1, 2 do
  local head = head_of(ARGV[at])
  if (is_live(head) and string.match(head, '%d+') or '0') ~= ARGV[at + 1] then
    if claim_ms ~= '0' then call('SET', TURN, token, 'PX', claim_ms) end
    return 0
  end
end

-- First, since a Redis that is out of memory refuses only a script's first write.
call('SET', RECEIPT, ARGV[3], 'PX', ARGV[4])
if ARGV[first_row] then put_all(first_row, false) end
if ARGV[6] == '1' then
  for at = 8, first_row - 1, 2 do forget(ARGV[at]) end
end
if claimant then call('DEL', TURN) end
return 1
