-- One member's exchange with the fleet's bucket. Redis runs it atomically, on its own clock.
-- exchange.c lists the arguments and the reply in the same order.
--
-- Three rules keep the cap. Leased tokens count against the burst until they are reported spent.
-- A member that has gone missing runs on its share, so the bucket does without that share of the
-- rate and of the burst. And a bucket that has lost its memory starts empty.
local FORGET_MS = 10 * 60 * 1000 -- a missing member is taken to be gone
local REGROUP_MS = 60 * 1000     -- for members to come back after Redis has lost the fleet
local KEEP_MS = 24 * 3600 * 1000 -- the keys of a fleet that has no members
local SWEEP_MS, SWEEP_MAX = 1000, 1000

local bucket, members, queue = KEYS[1], KEYS[2], KEYS[3]
local me, errand = ARGV[1], ARGV[2]
local ask = {}
for i, name in ipairs({'link_ms', 'new_rate', 'new_burst', 'rate', 'burst', 'terms_at', 'members',
                       'heard_at', 'holds', 'returns', 'wants', 'needy', 'minted'}) do
    ask[name] = tonumber(ARGV[i + 2])
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local FIELDS = {'born_at', 'at', 'swept_at', 'terms_at', 'rate', 'burst', 'level', 'leased',
                'expected', 'tickets'}
local fleet = {}
for i, value in ipairs(redis.call('HMGET', bucket, unpack(FIELDS))) do
    fleet[FIELDS[i]] = tonumber(value)
end
if not fleet.born_at then
    fleet = {born_at = now, at = now, swept_at = 0, terms_at = 0, rate = ask.rate,
             burst = ask.burst, level = ask.burst, leased = 0, expected = 0, tickets = 0}
end

local function note_lease(member, tokens)
    local field = 'lease:' .. member
    local before = tonumber(redis.call('HGET', bucket, field)) or 0
    fleet.leased = fleet.leased + tokens - before
    if tokens == 0 and before > 0 then
        redis.call('HDEL', bucket, field)
    elseif tokens ~= before then
        redis.call('HSET', bucket, field, tokens)
    end
end

local function forget(member)
    note_lease(member, 0)
    redis.call('ZREM', members, member)
    redis.call('ZREM', queue, member)
end

local function sweep()
    for _, member in ipairs(redis.call('ZRANGEBYSCORE', members, fleet.swept_at - ask.link_ms,
                                       now - ask.link_ms)) do
        redis.call('ZREM', queue, member)
    end
    for _, member in ipairs(redis.call('ZRANGEBYSCORE', members, '-inf', now - FORGET_MS,
                                       'LIMIT', 0, SWEEP_MAX)) do
        forget(member)
    end
    fleet.swept_at = now
end

-- How many members there are, how many of them are missing, and the part that is left to the rest.
local function census()
    local all = math.max(redis.call('ZCARD', members), fleet.expected)
    local present = redis.call('ZCOUNT', members, now - ask.link_ms + 1, '+inf')
    return all, all - present, all > 0 and present / all or 1
end

-- However much is leased or withheld, those who queue must be able to get the refill.
local function room(part, waiting)
    return math.max(fleet.burst * part - fleet.leased, waiting > 0 and math.min(1, fleet.burst) or 0)
end

-- Members remember what a restarted Redis does not.
local function recover()
    local regrouping = now - fleet.born_at < REGROUP_MS
    local from_before = regrouping and ask.heard_at > 0 and ask.heard_at < fleet.born_at
    if from_before or ask.heard_at > fleet.at then
        -- What newcomers leased before anybody knew better is owed.
        local owed = from_before and fleet.expected == 0 and fleet.leased or 0
        fleet.level, fleet.at = math.min(fleet.level, -owed), now
    end
    -- Terms that were never changed date from 0, so any from before beat a founding newcomer's.
    if (from_before and ask.terms_at >= fleet.terms_at) or
        (ask.heard_at >= fleet.born_at and ask.terms_at > fleet.terms_at) then
        fleet.rate, fleet.burst, fleet.terms_at = ask.rate, ask.burst, ask.terms_at
    end
    fleet.expected = regrouping and math.max(fleet.expected, from_before and ask.members or 0) or 0
end

local function set_terms()
    local rate = ask.new_rate < 0 and fleet.rate or ask.new_rate
    local burst = ask.new_burst < 0 and fleet.burst or ask.new_burst
    if rate ~= fleet.rate or burst ~= fleet.burst then
        fleet.rate, fleet.burst, fleet.terms_at = rate, burst, math.max(now, fleet.terms_at + 1)
    end
end

-- A member in need queues, and one token is set aside for each that is ahead of it. Others get only
-- what is left over, and only while half of the burst stays unleased. Returns the tokens granted
-- and, if the member must wait, how many the bucket still lacks.
local function grant()
    if ask.needy == 0 then
        redis.call('ZREM', queue, me)
        local spare = math.min(fleet.level - redis.call('ZCARD', queue),
                               math.ceil(fleet.burst / 2) - fleet.leased)
        return math.max(0, math.min(ask.wants, math.floor(spare))), 0
    end
    fleet.tickets = fleet.tickets + redis.call('ZADD', queue, 'NX', fleet.tickets, me)
    local lack = redis.call('ZRANK', queue, me) + 1 - fleet.level
    if lack > 0 then
        return 0, lack
    end
    local even = math.floor(fleet.level / redis.call('ZCARD', queue))
    redis.call('ZREM', queue, me)
    return math.min(ask.wants, math.max(1, even)), 0
end

recover()
local sweeping = math.abs(now - fleet.swept_at) >= SWEEP_MS
if sweeping then
    sweep()
end

local all, missing, part = census()
local waiting = redis.call('ZCARD', queue)
local minutes = math.max(0, now - fleet.at) / 60000
fleet.level = math.min(fleet.level + fleet.rate * part * minutes, room(part, waiting))
fleet.at = now

if redis.call('ZADD', members, now, me) == 1 then
    -- Nothing was withheld for it while it was away.
    fleet.level = fleet.level - math.max(0, math.min(fleet.level, ask.minted))
    all, missing, part = census()
elseif missing > 0 then
    all, missing, part = census()
end
if errand == 'set' or (errand == 'set-if-alone' and all == 1) then
    set_terms()
end
note_lease(me, ask.holds)
fleet.level = math.min(errand == 'reset' and fleet.burst or fleet.level + ask.returns,
                       room(part, waiting))
local full = waiting == 0 and fleet.level >= room(part, 0)

local granted, lack = grant()
if granted > 0 then
    fleet.level = fleet.level - granted
    note_lease(me, ask.holds + granted)
end
if errand == 'leave' then
    forget(me)
end

local values = {}
for i, name in ipairs(FIELDS) do
    values[2 * i - 1], values[2 * i] = name, fleet[name]
end
redis.call('HSET', bucket, unpack(values))
if sweeping or lack > 0 then
    for _, key in ipairs(sweeping and KEYS or {queue}) do
        redis.call('PEXPIRE', key, KEEP_MS)
    end
end

local wait_ms = 0
if lack > 0 then
    wait_ms = fleet.rate * fleet.burst > 0 and math.ceil(lack * 60000 / (fleet.rate * part)) or -1
end
return {now, fleet.terms_at, fleet.rate, fleet.burst, all, missing,
        math.floor(math.max(0, fleet.level + fleet.leased) * 1000), full and 1 or 0, granted,
        wait_ms}
