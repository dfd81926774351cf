-- A guard's mind. gai_lua.rs is the host's side, and rules.rs explains the constants.

local WARNING, FULL_ALERT, ALERT_DECAY = 5, 100, 5
local RANGE2, WOUNDED_BELOW = 100, 30
local WIDTH, SPACING = 32, 4

gai.on("player", "guard"):define("node", function(c)
	local pos = c.pos
	return pos.y // SPACING * WIDTH + pos.x // SPACING
end)

local guard = gai.on("guard"):internal("warned", false):internal("alertness", 0)

guard:define("visible", function(c)
	local seen = not outOfSight(c.node, c.target.node)
	if seen then
		c:refs():setForTime("warned", true, WARNING)
	end
	return seen
end)

guard:update("alertness", function(c)
	return if c.warned or c.visible then FULL_ALERT else math.max(c.alertness - ALERT_DECAY, 0)
end)

guard:output("shoot", function(c)
	if not c.visible or c.ammo == 0 then
		return false
	end
	local offset = c.pos - c.target.pos
	return vector.dot(offset, offset) <= RANGE2
end)

guard:output("move_towards", function(c)
	if c.alertness == 0 then
		return nil
	end
	local node
	if c.health < WOUNDED_BELOW or c.ammo == 0 then
		node = cover(c.node, c.target.node)
	elseif not c.shoot then
		node = nextHop(c.node, c.target.node)
	end
	return node and vector.create(node % WIDTH + 0.5, node // WIDTH + 0.5, 0) * SPACING
end)

guard:output("turn_towards", function(c)
	return if c.visible then c.target.pos else c.move_towards
end)
