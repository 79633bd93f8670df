// A product below FLUSH_BELOW becomes 0 and results stop at LARGEST, so that no subnormal or
// infinity is ever seen. Devices differ on those.
const FLUSH_BELOW = 0x1p-100f;
const LARGEST = 0x1p60f;

// What one dispatch covers: `count` texels in reading order, from `first`.
struct Tile {
    // Always 0, which the compiler cannot know. `bitcast<f32>(bitcast<u32>(x) | zero)` is thus a
    // barrier: x has to be rounded there, and cannot be fused or reassociated with what follows.
    zero: u32,
    first: u32,
    count: u32,
    // The rounds to run of a loop that spans dispatches.
    first_round: u32,
    end_round: u32,
    // The page that is bound, of a source with too many to bind at once.
    page: u32,
    // The rounds of the loops around that loop, as the digits of one number.
    outer_rounds: u32,
    // What a texel that is still active answers a poll with.
    poll: u32,
}

@group(0) @binding(0) var<uniform> tile: Tile;

// Slots of `tile.count` words each: the outputs, then values that cross between stages.
@group(0) @binding(1) var<storage, read_write> scratch: array<u32>;
