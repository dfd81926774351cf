// The same as `paint.rs`: a colour for each cell, then the pixels.

struct View {
    size: vec2i,
    corner: vec2f,
    // Brightness and saturation.
    live: vec2f,
    dead: vec2f,
    cell_size: f32,
    layer: u32,
    // How far the hue of oscillators has gone round.
    turn: f32,
    is_torus: u32,
}

const COLOUR = 0u;
const STATE = 1u;
const HUE = 2u;
const HISTORY = 3u;

const TRAIL = 64.0;
const DIM = 0.42;
const GLOW = 0.5;
const OFF_BOARD = vec4(0.07, 0.07, 0.08, 0.0);

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read_write> colours: array<u32>;
@group(0) @binding(2) var<storage, read> words: array<u32>;
@group(0) @binding(3) var<storage, read> memories: array<Memory>;
@group(1) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;

fn hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let full = saturate(abs(fract(hue + vec3(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
    return mix(vec3(1.0), full * full * (3.0 - 2.0 * full), saturation) * value;
}

fn colour(word: u32, memory: Memory) -> vec4f {
    let direction = vec2f(hue_of(word));
    // Some drivers' `atan2` is undefined on the axes.
    var hue = atan2(direction.y + 0.001, direction.x + 0.001) / 6.2831853;
    let alive = f32(memory.history & 1u);
    // The highest count, then the least period, then its index.
    let low = (bytes_of(memory.low_matches) << vec4(8u)) | ((15u - LOW_PERIODS) << vec4(4u)) | vec4(0u, 1u, 2u, 3u);
    let high = (bytes_of(memory.high_matches) << vec4(8u)) | ((15u - HIGH_PERIODS) << vec4(4u)) | vec4(4u, 5u, 6u, 7u);
    let four = max(low, high);
    let best = max(max(four.x, four.y), max(four.z, four.w));
    let matches = best >> 8u;
    let period = select(0u, 15u - ((best >> 4u) & 15u), matches >= MIN_MATCHES);

    if view.layer == COLOUR {
        var saturation = vec4(0.98, 0.71, 0.93, 0.71)[(memory.history >> 1u) & 3u];
        var value = 0.95;
        if period > 2u {
            hue += view.turn;
            saturation = 0.8;
            value = 1.0;
        } else if period > 0u {
            saturation = 0.7;
            value = DIM;
        }
        let left = max(1.0 - f32(memory.dead_for) / TRAIL, 0.0);
        let trail = select(1.0, DIM * DIM, period == 2u) * left * left * left;
        let tone = select(view.dead * vec2(trail, 1.0), view.live * vec2(value, saturation), alive > 0.0);
        return vec4(hsv(hue, tone.y, tone.x), alive);
    } else if view.layer == STATE {
        return vec4(vec3(alive), 0.0);
    } else if view.layer == HUE {
        return vec4(hsv(hue, 1.0, 0.45 + 0.55 * alive), 0.0);
    } else if view.layer == HISTORY {
        return vec4(vec3f(countOneBits(vec3(memory.history) & vec3(0xfu, 0xfff0u, 0xffff0000u))) / vec3(4.0, 12.0, 16.0), 0.0);
    }
    let counted = hsv(0.66 - f32(best & 15u) * 0.12, 0.9, 0.35 + f32(matches) / 400.0);
    return vec4(select(vec3(0.12), counted, period > 0u) * f32(memory.history != 0u), 0.0);
}

@compute @workgroup_size(64)
fn colour_cells(@builtin(global_invocation_id) id: vec3u) {
    if i32(id.x) < view.size.x {
        let at = id.y * u32(view.size.x) + id.x;
        colours[at] = pack4x8unorm(colour(words[at], memories[at]));
    }
}

// `cell` holds whole numbers. Integer division is slow, and in some drivers wrong below zero.
fn colour_at(cell: vec2f) -> vec4f {
    let size = vec2f(view.size);
    let wrapped = cell - floor((cell + 0.5) / size) * size;
    let at = clamp(vec2i(wrapped), vec2(0), view.size - 1);
    let found = unpack4x8unorm(colours[at.y * view.size.x + at.x]);
    return select(found, OFF_BOARD, view.is_torus == 0u && any(wrapped != cell));
}

fn light(found: vec4f) -> vec3f {
    return found.rgb * (1.0 - (1.0 - GLOW) * found.a);
}

fn pixel(at: vec2f) -> vec3f {
    if view.cell_size < 1.0 {
        let side = min(ceil(1.0 / view.cell_size), 4.0);
        var most = vec3(0.0);
        for (var y = 0.5; y < side; y += 1.0) {
            for (var x = 0.5; x < side; x += 1.0) {
                most = max(most, colour_at(floor(view.corner + (at + vec2(x, y) / side) / view.cell_size)).rgb);
            }
        }
        return most;
    }
    let point = view.corner + (at + 0.5) / view.cell_size;
    if view.cell_size < 3.0 || view.layer != COLOUR {
        return colour_at(floor(point)).rgb;
    }
    let first = floor(point - 0.5);
    let part = fract(point - 0.5);
    let a = colour_at(first);
    let b = colour_at(first + vec2(1.0, 0.0));
    let c = colour_at(first + vec2(0.0, 1.0));
    let d = colour_at(first + vec2(1.0, 1.0));
    let own = select(select(a, b, part.x >= 0.5), select(c, d, part.x >= 0.5), part.y >= 0.5);
    let upper = mix(light(a), light(b), part.x);
    let lower = mix(light(c), light(d), part.x);
    let outside = length(max(abs(fract(point) - 0.5) - 0.2, vec2(0.0))) - 0.25;
    return mix(mix(upper, lower, part.y), own.rgb, saturate(0.5 - outside * view.cell_size) * own.a);
}

@compute @workgroup_size(64)
fn draw_pixels(@builtin(global_invocation_id) id: vec3u) {
    if id.x < textureDimensions(picture).x {
        textureStore(picture, id.xy, vec4(pixel(vec2f(id.xy)), 1.0));
    }
}
