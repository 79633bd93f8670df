// A negative base needs a whole exponent, and anything to the power 0 is 1.
fn NAME(base: TYPE, power: TYPE) -> TYPE {
    let size = exp2(min(log2(abs(base)) * power, TYPE(60.0)));
    let of_whole = select(-size, size, fract(power * 0.5) == TYPE(0.0));
    let of_negative = select(TYPE(0.0), of_whole, fract(power) == TYPE(0.0));
    let of_zero = select(TYPE(0.0), TYPE(1.0), power == TYPE(0.0));
    return select(select(size, of_negative, base < TYPE(0.0)), of_zero, base == TYPE(0.0));
}
