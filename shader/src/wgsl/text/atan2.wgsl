// The built-in is loose on the axes, and undefined at the origin.
fn NAME(y: TYPE, x: TYPE) -> TYPE {
    let level = select(TYPE(0.0), TYPE(3.1415927), x < TYPE(0.0));
    return select(select(atan2(y, x), sign(y) * 1.5707964, x == TYPE(0.0)), level, y == TYPE(0.0));
}
