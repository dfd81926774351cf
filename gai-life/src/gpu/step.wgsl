// Steps a band by DEPTH generations.
//
// An invocation walks down a strip of 96 cells with 16 more on either side, which go stale by one
// cell a generation. Each row that it reads goes through a chain of stages, one a generation, and
// each stage lags a row behind the last. It all stays in registers: there is no shared memory and no
// barrier.

@group(0) @binding(1) var<storage, read> band_above: array<u32>;
@group(0) @binding(2) var<storage, read> band: array<u32>;
@group(0) @binding(3) var<storage, read> band_below: array<u32>;
@group(0) @binding(4) var<storage, read_write> next_band: array<u32>;

// The sums of the last two rows that a stage has had, and the cells of the last.
struct Stage {
    above_ones: vec4u,
    above_twos: vec4u,
    ones: vec4u,
    twos: vec4u,
    cells: vec4u,
}

// Takes a row, and gives the next generation of the one before it.
fn advance(stage: ptr<function, Stage>, cells: vec4u) -> vec4u {
    let left = (cells << vec4(1u)) | (vec4(0u, cells.xyz) >> vec4(31u));
    let right = (cells >> vec4(1u)) | (vec4(cells.yzw, 0u) << vec4(31u));
    let old = *stage;
    //GATES
}

fn load(y: i32, word: u32) -> vec4u {
    var low = vec4(0u);
    var last = 0u;
    if y < 0 {
        if shape.rows_above > 0u {
            let at = (shape.rows_above - 1u - u32(-1 - y) % shape.rows_above) * shape.stride + word;
            low = vec4(band_above[at], band_above[at + 1u], band_above[at + 2u], band_above[at + 3u]);
            last = band_above[at + 4u];
        }
    } else if u32(y) < shape.rows {
        let at = u32(y) * shape.stride + word;
        low = vec4(band[at], band[at + 1u], band[at + 2u], band[at + 3u]);
        last = band[at + 4u];
    } else if shape.rows_below > 0u {
        let at = (u32(y) - shape.rows) % shape.rows_below * shape.stride + word;
        low = vec4(band_below[at], band_below[at + 1u], band_below[at + 2u], band_below[at + 3u]);
        last = band_below[at + 4u];
    }
    return (low >> vec4(16u)) | (vec4(low.yzw, last) << vec4(16u));
}

// For each word, its bits below `count`.
fn bits_below(count: vec4i) -> vec4u {
    let some = (vec4(1u) << vec4u(clamp(count, vec4(0), vec4(31)))) - 1u;
    return select(some, vec4(~0u), count >= vec4(32));
}

// With dead edges, clears what is off the board.
fn clip(cells: vec4u, y: i32, on_board: vec4u) -> vec4u {
    if TORUS {
        return cells;
    }
    let off = (y < 0 && shape.rows_above == 0u) || (y >= i32(shape.rows) && shape.rows_below == 0u);
    return cells & select(on_board, vec4(0u), off);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    let word = index % shape.strips * 3u;
    let top = i32(index / shape.strips * shape.strip_rows);
    let bottom = min(top + i32(shape.strip_rows), i32(shape.rows));
    if top >= bottom {
        return;
    }
    let first_x = i32(word) * 32 + vec4(-16, 16, 48, 80);
    let on_board = bits_below(i32(shape.width) - first_x) & ~bits_below(-first_x);

    //STAGES
    for (var y = top - DEPTH; y < bottom + DEPTH; y++) {
        var cells = load(y, word);
        //CHAIN
        if y - DEPTH >= top {
            let at = u32(y - DEPTH) * shape.stride + word;
            let middle = (cells.xyz >> vec3(16u)) | (cells.yzw << vec3(16u));
            next_band[at + 1u] = middle.x;
            next_band[at + 2u] = middle.y;
            next_band[at + 3u] = middle.z;
        }
    }
}
