// Changes a band in place.

@group(0) @binding(1) var<storage, read_write> band: array<u32>;

// Makes a row's ghosts go on round the torus, for as far as a dispatch can look.
@compute @workgroup_size(WORKGROUP_SIZE)
fn wrap(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let y = invocation(id, groups);
    if y >= shape.rows {
        return;
    }
    let row = y * shape.stride + 1u;
    var head = 0u;
    var tail = 0u;
    for (var i = 0u; i < u32(DEPTH); i++) {
        let after = i % shape.width;
        let before = shape.width - 1u - after;
        head |= ((band[row] >> after) & 1u) << i;
        tail |= ((band[row + before / 32u] >> (before % 32u)) & 1u) << (31u - i);
    }
    let end = row + shape.width / 32u;
    let used = shape.width % 32u;
    band[row - 1u] = tail;
    band[end] = (band[end] & ((1u << used) - 1u)) | (head << used);
    band[end + 1u] = (head >> 1u) >> (31u - used);
}

// The bits of one word that are set and cleared. No two edits are of the same word.
struct Edit {
    y: u32,
    word: u32,
    born: u32,
    killed: u32,
}

@group(0) @binding(2) var<storage, read> edits: array<Edit>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn edit(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = invocation(id, groups);
    if index < arrayLength(&edits) {
        let change = edits[index];
        let at = change.y * shape.stride + 1u + change.word;
        band[at] = (band[at] & ~change.killed) | change.born;
    }
}
