fn NAME(low: TYPE, high: TYPE, x: TYPE) -> TYPE {
    let t = saturate((x - low) / (high - low));
    return select(t * t * (3.0 - t * 2.0), step(low, x), low == high);
}
