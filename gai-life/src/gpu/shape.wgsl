// One band of rows. Each row is a ghost word, then the cells, then more ghosts.
struct Shape {
    width: u32,
    // The words from one row to the next.
    stride: u32,
    rows: u32,
    // The rows of the bands above and below; 0 where there are dead cells instead.
    rows_above: u32,
    rows_below: u32,
    // How many strips of 96 cells lie side by side, and how many rows each takes.
    strips: u32,
    strip_rows: u32,
}

@group(0) @binding(0) var<uniform> shape: Shape;

// A dispatch can be too long for one dimension, so it is folded into two.
fn invocation(id: vec3u, groups: vec3u) -> u32 {
    return id.y * groups.x * WORKGROUP_SIZE + id.x;
}
