fn NAME(a: TYPE, b: TYPE) -> TYPE {
    return select(a / b, TYPE(0.0), b == TYPE(0.0));
}
