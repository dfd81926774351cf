// The same as `cell.rs`. A cell is a word that its neighbours read, and four that are its own.

const PERIODS = array(1u, 2u, 3u, 4u, 5u, 6u, 8u, 15u);
const MIN_MATCHES = 16u;
const UNIT = 4096;

// The word: two 14-bit parts of the hue, then whether it lives, then its first state in a big bang.
const ALIVE = 1u << 28u;
const FIRST_STATE = 1u << 29u;

struct Memory {
    history: u32,
    // A byte for each period.
    low_matches: u32,
    high_matches: u32,
    dead_for: u32,
}

fn hue_of(word: u32) -> vec2i {
    return vec2(bitcast<i32>(word << 18u), bitcast<i32>(word << 4u)) >> vec2(18u);
}

fn bytes_of(word: u32) -> vec4u {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

const LOW_PERIODS = vec4(PERIODS[0], PERIODS[1], PERIODS[2], PERIODS[3]);
const HIGH_PERIODS = vec4(PERIODS[4], PERIODS[5], PERIODS[6], PERIODS[7]);
