--!strict
-- Notices a function that has assigned to a variable from outside it, and undoes that.

type Upvalue = { owner: any, index: number, value: any, name: string }
local get: (any, number) -> any, set: (any, number, any) -> (), complain: (string) -> () = ...

local function restore(upvalues: { Upvalue }): string?
	local changed = nil
	for _, upvalue in upvalues do
		local value = get(upvalue.owner, upvalue.index)
		-- NaN differs from itself without having changed.
		if not rawequal(value, upvalue.value) and (rawequal(value, value) or rawequal(upvalue.value, upvalue.value)) then
			set(upvalue.owner, upvalue.index, upvalue.value)
			changed = upvalue.name
		end
	end
	return changed
end

local function guard(body: (any, any) -> (any, any), upvalues: { Upvalue })
	return function(first: any, second: any)
		local answer, more = body(first, second)
		local changed = restore(upvalues)
		if changed then
			complain(changed)
		end
		return answer, more
	end
end

return guard, restore
