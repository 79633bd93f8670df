fn NAME(a: TYPE) -> TYPE {
    let size = length(a);
    return select(a / size, TYPE(0.0), size == 0.0);
}
