--!strict
-- Visits tables in the order of their keys, where Luau's own order depends on addresses.

type Map = { [any]: any }
local isList: (any) -> boolean,
	nextItem: any,
	createKeyIterator: ({ any }) -> any,
	sortKeys: (Map) -> { any },
	findNextKey: (Map, any) -> any,
	getMetamethod: (any, string) -> any,
	sortedKeysByTable: { [Map]: { any } } = ...
local nativeNext, nativePairs = next, pairs

local function orderedNext(map: Map, key: any): (any, any)
	if type(map) ~= "table" then
		return nativeNext(map, key)
	elseif isList(map) and (key == nil or type(key) == "number") then
		local index, item = nextItem(map, if key and key > 0 then key else 0)
		return index, item
	end
	local keys = sortedKeysByTable[map]
	local nextKey = if keys and key == nil then keys[1] else findNextKey(map, key)
	if nextKey == nil then
		return nil
	end
	return nextKey, rawget(map, nextKey)
end

local function orderedPairs(map: Map): (any, any, any)
	nativePairs(map)
	return orderedNext, map, nil
end

local function createIterator(map: Map): (any, any)
	if isList(map) then
		return nextItem, map
	end
	return createKeyIterator(sortedKeysByTable[map] or sortKeys(map)), map
end

-- Maps the expressions of a generic `for` to those that the loop uses.
local function prepareLoop(iterator: any, state: any, control: any): (any, any, any)
	if type(iterator) == "table" then
		local custom = getMetamethod(iterator, "__iter")
		if custom then
			return prepareLoop(custom(iterator))
		elseif not getMetamethod(iterator, "__call") then
			return createIterator(iterator)
		end
	elseif iterator == orderedNext and type(state) == "table" and control == nil then
		return createIterator(state)
	end
	return iterator, state, control
end

local function orderedForeach(map: Map, visit: (any, any) -> any): ...any
	for key, value in prepareLoop(orderedPairs(map)) do
		local result = visit(key, value)
		if result ~= nil then
			return result
		end
	end
end

return orderedNext, orderedPairs, orderedForeach, prepareLoop
