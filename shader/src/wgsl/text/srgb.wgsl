fn NAME(x: TYPE) -> TYPE {
    let light = saturate(x);
    return select(pow(light, TYPE(1.0 / 2.4)) * 1.055 - 0.055, light * 12.92, light <= TYPE(0.0031308));
}
