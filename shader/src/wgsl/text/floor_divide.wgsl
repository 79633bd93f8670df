// A GPU's quotient can fall just short of a whole number, which would pick the wrong cell.
fn NAME(a: TYPE, b: TYPE) -> TYPE {
    let near = floor(a / b);
    let rest = (a - near * b) * sign(b);
    return select(near + step(abs(b), rest) + step(TYPE(0.0), rest) - 1.0, TYPE(0.0), b == TYPE(0.0));
}
