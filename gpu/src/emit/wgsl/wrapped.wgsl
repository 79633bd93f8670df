// The coordinate `offset` further on, round the edge. Of the two candidates, the wrong one is larger.
fn wrapped(at: u32, offset: u32, side: u32) -> u32 {
    let moved = at + min(offset, side - 1u);
    return min(moved, moved - side);
}
