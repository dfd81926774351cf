// One generation of a universe.

struct Step {
    size: vec2u,
    // The generation that this makes.
    generation: i32,
    is_expanding: u32,
    birth: u32,
    survival: u32,
    is_torus: u32,
    // Where this generation's census goes.
    census: u32,
}

struct Census {
    population: atomic<u32>,
    unsettled: atomic<u32>,
}

// An invocation takes a column of this many cells, which share their neighbours' loads.
const RUN = 8u;

@group(0) @binding(0) var<uniform> now: Step;
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> next_words: array<u32>;
@group(0) @binding(3) var<storage, read_write> memories: array<Memory>;
@group(0) @binding(4) var<storage, read_write> censuses: array<Census>;

// The words to the left of a cell, of the cell, and to its right. `y` may be one off the board.
fn load_row(x: u32, y: i32) -> vec3u {
    let size = vec2i(now.size);
    let xs = i32(x) + vec3(-1, 0, 1);
    let wrapped_xs = select(select(xs, vec3(0), xs == vec3(size.x)), vec3(size.x - 1), xs < vec3(0));
    let wrapped_y = select(select(y, 0, y == size.y), size.y - 1, y < 0);
    let at = vec3u(wrapped_y * size.x + wrapped_xs);
    let row = vec3(words[at.x], words[at.y], words[at.z]);
    let on_board = select(vec3(0u), row, (xs == wrapped_xs) & vec3(y == wrapped_y));
    return select(on_board, row, now.is_torus != 0u);
}

fn whole_root(square: i32) -> i32 {
    let guess = i32(sqrt(f32(square)));
    return guess - i32(guess * guess > square) + i32((guess + 1) * (guess + 1) <= square);
}

// The hue of a parent, or nothing.
fn share(word: u32) -> vec2i {
    return select(vec2(0), hue_of(word), (word & ALIVE) != 0u);
}

fn first_alive(a: u32, b: u32) -> u32 {
    return select(b, a, (a & ALIVE) != 0u);
}

fn inherit(above: vec3u, row: vec3u, below: vec3u) -> u32 {
    let sum = share(above.x) + share(above.y) + share(above.z) + share(row.x) + share(row.z)
        + share(below.x) + share(below.y) + share(below.z);
    let length = whole_root(sum.x * sum.x + sum.y * sum.y);
    if length < UNIT / 16 {
        let late = first_alive(row.z, first_alive(below.x, first_alive(below.y, below.z)));
        return first_alive(above.x, first_alive(above.y, first_alive(above.z, first_alive(row.x, late)))) & (ALIVE - 1u);
    }
    let hue = bitcast<vec2u>(sum * UNIT / length) & vec2(0x3fffu);
    return hue.x | (hue.y << 14u);
}

fn count_matches(matches: u32, periods: vec4u, history: u32) -> vec4u {
    let repeats = ((vec4(history) ^ (vec4(history) >> periods)) & ((vec4(1u) << periods) - 1u)) == vec4(0u);
    return select(vec4(0u), min(bytes_of(matches), 255u - periods) + 1u, repeats);
}

fn word_of(bytes: vec4u) -> u32 {
    return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}

@compute @workgroup_size(64)
fn step(@builtin(global_invocation_id) id: vec3u) {
    let top = id.y * RUN;
    if id.x >= now.size.x {
        return;
    }
    var above = load_row(id.x, i32(top) - 1);
    var row = load_row(id.x, i32(top));
    var population = 0u;
    var unsettled = 0u;
    for (var y = top; y < min(top + RUN, now.size.y); y++) {
        let below = load_row(id.x, i32(y) + 1);
        let columns = ((above >> vec3(28u)) & vec3(1u)) + ((row >> vec3(28u)) & vec3(1u)) + ((below >> vec3(28u)) & vec3(1u));
        let was_alive = (row.y & ALIVE) != 0u;
        let neighbours = columns.x + columns.y + columns.z - u32(was_alive);
        var alive = ((select(now.birth, now.survival, was_alive) >> neighbours) & 1u) != 0u;

        var word = row.y & ~ALIVE;
        let offset = abs(vec2i(vec2(id.x, y)) - vec2i(now.size / 2u));
        let distance = max(offset.x, offset.y);
        if now.is_expanding != 0u && distance > now.generation {
            alive = select(was_alive, (word & FIRST_STATE) != 0u, distance == now.generation + 2);
        } else if alive && !was_alive {
            word = inherit(above, row, below);
        }

        let at = y * now.size.x + id.x;
        let old = memories[at];
        let history = (old.history << 1u) | u32(alive);
        let low = count_matches(old.low_matches, LOW_PERIODS, history);
        let high = count_matches(old.high_matches, HIGH_PERIODS, history);
        let dead_for = select(min(old.dead_for + 1u, 255u), 0u, alive);
        memories[at] = Memory(history, word_of(low), word_of(high), dead_for);
        next_words[at] = word | select(0u, ALIVE, alive);

        let is_settled = any(low >= vec4(MIN_MATCHES)) || (high.w >= MIN_MATCHES && high.x < MIN_MATCHES);
        population += u32(alive);
        unsettled += u32(!is_settled);
        above = row;
        row = below;
    }
    if population > 0u {
        atomicAdd(&censuses[now.census].population, population);
    }
    if unsettled > 0u {
        atomicAdd(&censuses[now.census].unsettled, unsettled);
    }
}
