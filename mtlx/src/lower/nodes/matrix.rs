//! Matrices, whose lanes go by rows.

use crate::lower::call::Call;
use crate::lower::number::Number;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vec<Number<'b>>> {
    let gives_matrix = call.ty().lanes() > 4;
    let by_lane = |function: fn(Number<'b>, Number<'b>) -> Number<'b>| {
        let other = call.lanes("in2");
        call.lanes("in1").into_iter().zip(other.into_iter().cycle()).map(|(a, b)| function(a, b)).collect()
    };
    Some(match call.kind() {
        "add" if gives_matrix => by_lane(|a, b| a + b),
        "subtract" if gives_matrix => by_lane(|a, b| a - b),
        "multiply" if gives_matrix => product(&call.lanes("in1"), &call.lanes("in2")),
        "divide" if gives_matrix => product(&call.lanes("in1"), &inverse(&call.lanes("in2"))),
        "invertmatrix" => inverse(&call.lanes("in")),
        "determinant" => vec![determinant(&call.lanes("in"))],
        "transpose" => {
            let matrix = call.lanes("in");
            let side = matrix.len().isqrt();
            (0..matrix.len()).map(|at| matrix[at % side * side + at / side]).collect()
        }
        "transformmatrix" => {
            let (mut row, matrix) = (call.lanes("in"), call.lanes("mat"));
            row.resize(matrix.len().isqrt(), call.literal(1.0));
            product(&row, &matrix)
        }
        "creatematrix" => {
            let side = call.ty().lanes().isqrt();
            let row = |(at, input): (usize, &&str)| {
                let mut row = call.lanes(input);
                row.resize(side, call.literal(f32::from(at == 3)));
                row
            };
            ["in1", "in2", "in3", "in4"][..side].iter().enumerate().flat_map(row).collect()
        }
        _ => return None,
    })
}

/// Rows times a square matrix.
fn product<'b>(rows: &[Number<'b>], matrix: &[Number<'b>]) -> Vec<Number<'b>> {
    let side = matrix.len().isqrt();
    let entry = |row: &[Number<'b>], column: usize| {
        (1..side).fold(row[0] * matrix[column], |sum, at| sum + row[at] * matrix[at * side + column])
    };
    rows.chunks(side).flat_map(|row| (0..side).map(move |column| entry(row, column))).collect()
}

fn cofactor<'b>(matrix: &[Number<'b>], row: usize, column: usize) -> Number<'b> {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / side != row && at % side != column);
    let minor = determinant(&Vec::from_iter(kept.map(|at| matrix[at])));
    if (row + column).is_multiple_of(2) { minor } else { -minor }
}

fn determinant<'b>(matrix: &[Number<'b>]) -> Number<'b> {
    if let &[only] = matrix {
        return only;
    }
    let term = |column: usize| matrix[column] * cofactor(matrix, 0, column);
    (1..matrix.len().isqrt()).fold(term(0), |sum, column| sum + term(column))
}

fn inverse<'b>(matrix: &[Number<'b>]) -> Vec<Number<'b>> {
    let (side, determinant) = (matrix.len().isqrt(), determinant(matrix));
    (0..matrix.len()).map(|at| cofactor(matrix, at % side, at / side) / determinant).collect()
}
