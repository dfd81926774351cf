-- The guards of `gai-demo room --rules FILE`. Edit and save this while the demo runs.
--
-- The game declares `pos`, `health`, `ammo` and the link `target`, and the globals `walk`,
-- `outofsight`, `warning_time` and `range`.

local WOUNDED_BELOW = 30

gai.on("player", "npc"):define("node", function(c)
	return c.walk:nodeOf(c.pos)
end)

local npc = gai.on("npc")

npc:internal("player_warning_received", false)

npc:define("player_visible", function(c)
	local seen = c.target and c.outofsight:noEdge(c.node, c.target.node)
	if seen then
		c:refs():setForTime("player_warning_received", true, c.warning_time)
	end
	return seen
end)

npc:define("player_in_room", function(c)
	return c.player_warning_received or c.player_visible
end)

npc:define("weak", function(c)
	return c.health < WOUNDED_BELOW or c.ammo == 0
end)

npc:output("shoot", function(c)
	return c.player_visible and c.ammo > 0 and gai.distance(c.pos, c.target.pos) <= c.range
end)

npc:output("move_towards", function(c)
	if not (c.player_in_room and c.target) then
		return nil
	end
	local path
	if c.weak then
		path = c.walk:nearest(c.node, function(node)
			return c.outofsight:edge(node, c.target.node)
		end)
	elseif not c.shoot then
		path = c.walk:path(c.node, c.target.node)
	end
	return path and c.walk:position(path[2])
end)

npc:output("turn_towards", function(c)
	return if c.player_visible then c.target.pos else c.move_towards
end)
