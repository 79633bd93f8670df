//! Boards.

mod boards;

crate::folder! {
    painted_boards,
    wood_floor,
}
