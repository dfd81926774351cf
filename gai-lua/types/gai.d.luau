-- What gai gives a script, for editors. With luau-lsp, list this file under `luau-lsp.types.definitionFiles`.

-- A vector, or for Rust's `DVec2` and `DVec3`, a table.
export type Position = vector | { x: number, y: number, z: number? }
export type Node = number

declare class Group end
declare class Bid end

declare class Graph
	function nodeOf(self, at: Position): Node?
	function position(self, node: Node?): Position?
	-- Both of these are false for an unknown node.
	function edge(self, from: Node?, to: Node?): boolean
	function noEdge(self, from: Node?, to: Node?): boolean
	function cost(self, from: Node?, to: Node?): number?
	function neighbours(self, node: Node?): { Node }
	-- The nodes, with the start and the goal, and the cost.
	function path(self, from: Node?, to: Node?): ({ Node }?, number?)
	function nextHop(self, from: Node?, to: Node?): Node?
	-- By a search that all who head for `to` share.
	function nextHopShared(self, from: Node?, to: Node?): Node?
	function nearest(self, from: Node?, test: (Node) -> boolean): ({ Node }?, number?)
end

declare class Level
	function walk(self): Graph
	function nodeOf(self, at: vector): Node?
	function position(self, node: Node?): vector?
	function sees(self, from: vector, to: vector): boolean
	function canWalk(self, from: vector, to: vector): boolean
	function rayCast(self, from: vector, to: vector): number?
	function nextStep(self, from: vector, to: vector): vector?
	function coverFrom(self, threat: vector, from: vector, within: number, count: number): { Node }
	function firingPositions(self, target: vector, from: vector, least: number, most: number, within: number, count: number): { Node }
end

declare class Refs
	function list(self): { any }
	function set(self, name: string, value: any): ()
	function setForTime(self, name: string, value: any, seconds: number): ()
end

export type Search = {
	within: number?,
	around: Position?,
	direction: Position?,
	halfAngle: number?,
	type: string?,
	count: number?,
	where: ((any) -> boolean)?,
}

export type Area = { position: string, around: Position?, within: number }

declare class Cell
	-- Every value and global is a field.
	[string]: any
	function get(self, name: string): any
	function tryGet(self, name: string): any
	function id(self): string
	function cellType(self): string
	function group(self): Group?
	function refs(self): Refs
	function linkers(self, link: string): { Cell }
	function nearby(self, position: string, search: Search?): { Cell }

	function now(self): number
	function dt(self): number
	function iteration(self): number
	function reached(self, moment: number): boolean
	function timeLeft(self, name: string): number?
	function stableRandom(self, salt: number, least: number?, most: number?): number
	function useCooldown(self, name: string, seconds: number): boolean
	function atLeast(self, meter: string, level: number): boolean
	function atMost(self, meter: string, level: number): boolean
	function hasLasted(self, name: string, seconds: number): boolean
	function justBegan(self, name: string): boolean

	function set(self, name: string, value: any): ()
	function setForTime(self, name: string, value: any, seconds: number): ()
	function send(self, to: Cell | Refs | Group | Area, name: string, message: any): ()
	function emit(self, name: string, event: any): ()
	-- The newest answer, its question, and the time at which that was asked.
	function ask(self, name: string, question: any, every: number?): (any, any, number?)
	-- The same for a keyed question: the newest answer about `subject`, its payload, and its time.
	function askAbout(self, name: string, subject: any, payload: any, every: number?): (any, any, number?)
	function spawn(self, cellType: string, values: { [string]: any }?): ()
	function remove(self): ()
end

export type Terms = { margin: number?, hold: number?, commit: number? }

declare class On
	function input(self, name: string, default: any): On
	function internal(self, name: string, default: any): On
	function link(self, name: string): On
	function define(self, name: string, body: (Cell) -> any): On
	function output(self, name: string, body: (Cell) -> any): On
	function update(self, name: string, body: (Cell) -> any): On
	function act(self, name: string, body: (Cell) -> ()): On

	function message(self, name: string): On
	function question(self, name: string): On
	function keyedQuestion(self, name: string): On
	function claim(self, name: string, candidates: (Cell) -> { any }?): On
	function fold(self, name: string, start: any, step: (any, Cell) -> any): On
	function think(self, period: number | "asleep"): On
	function wakeOn(self, name: string): On
	function cooldown(self, name: string): On
	-- The function gives the rate for each second, and may give a jump too.
	function meter(self, name: string, level: number, body: (Cell) -> (number, number?)): On
	function state(self, name: string, first: any, next: (Cell) -> any): On
	-- Each option is `{ what, score }`, or `{ what, score, priority }`.
	function choice(self, name: string, options: (Cell) -> { { any } }, terms: Terms?): On
end

export type Curve = "linear" | "power" | "smooth" | "logistic" | "step" | "bell"

-- `cellType` is like `on`, and confirms that the names are no typos of other cell types.
declare gai: {
	on: (...string) -> On,
	cellType: (...string) -> On,
	global: (name: string, value: any) -> (),
	event: (name: string) -> (),
	spatial: (position: string) -> (),
	capacity: (claim: string, holders: number) -> (),
	merge: (name: string, way: "max" | "min" | "sum" | "or" | "and") -> (),
	renamed: (old: string, new: string) -> (),
	group: (name: string | number) -> Group,
	bid: (what: any, terms: { priority: number?, seconds: number?, sticky: boolean? }?) -> Bid,
	distance: (a: Position, b: Position) -> number,
	score: (curve: Curve, fact: number, from: number, to: number, shape: number?) -> number,
}
