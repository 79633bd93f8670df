//! The geometric and matrix functions.

use matbake_ir::build::Float;

use crate::compiler::Compiler;
use crate::compiler::types::Ty;
use crate::compiler::value::Val;
use crate::math;

fn dot<'b>(a: &[Float<'b>], b: &[Float<'b>]) -> Float<'b> {
    math::dot(a.iter().copied().zip(b.iter().copied()))
}

fn length<'b>(vector: &[Float<'b>]) -> Float<'b> {
    if let [only] = vector { only.abs() } else { dot(vector, vector).sqrt() }
}

/// A square matrix's determinant, with its sign changed for an odd `column + row`, once that column and that row are taken out.
fn cofactor<'b>(matrix: &[Float<'b>], side: usize, column: usize, row: usize) -> Float<'b> {
    let kept = (0..side * side).filter(|lane| lane / side != column && lane % side != row);
    let minor = determinant(&Vec::from_iter(kept.map(|lane| matrix[lane])), side - 1);
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

fn determinant<'b>(matrix: &[Float<'b>], side: usize) -> Float<'b> {
    if side == 1 { matrix[0] } else { math::dot((0..side).map(|row| (matrix[row], cofactor(matrix, side, 0, row)))) }
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn geometry(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        if let Ty::Matrix(columns, rows) = arguments.first()?.ty {
            return self.of_matrices(name, arguments, columns, rows);
        }
        let vectors = arguments.iter().map(|argument| self.floats(argument)).collect::<Option<Vec<_>>>()?;
        let size = vectors[0].len();
        let each = |component: &dyn Fn(usize) -> Float<'b>| Val::floats((0..size).map(component));
        Some(match (name, &vectors[..]) {
            ("outerProduct", [column, row]) if size > 1 && row.len() > 1 => {
                let entries = row.iter().flat_map(|&b| column.iter().map(move |&a| (a * b).value()));
                Val::new(Ty::Matrix(row.len() as u8, size as u8), entries)
            }
            ("refract", [ray, normal, ratio]) if normal.len() == size && ratio.len() == 1 => {
                let (facing, ratio) = (dot(normal, ray), ratio[0]);
                let square = 1.0 - ratio * (ratio * (1.0 - facing * facing));
                let along = ratio * facing + square.sqrt();
                each(&|at| square.lt(0.0).select(0.0, ratio * ray[at] - along * normal[at]))
            }
            _ if vectors.iter().any(|vector| vector.len() != size) => return None,
            ("dot", [a, b]) => Val::floats([dot(a, b)]),
            ("length", [vector]) => Val::floats([length(vector)]),
            ("distance", [a, b]) => Val::floats([length(&Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| a - b)))]),
            ("normalize", [vector]) => {
                let length = length(vector);
                // The limit is there for the range analysis.
                each(&|at| (vector[at] / length).clamp(-2.0, 2.0))
            }
            ("cross", [a, b]) if size == 3 => {
                each(&|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
            }
            ("reflect", [ray, normal]) => each(&|at| ray[at] - normal[at] * (dot(normal, ray) * 2.0)),
            ("faceforward", [normal, ray, reference]) => {
                each(&|at| dot(reference, ray).lt(0.0).select(normal[at], -normal[at]))
            }
            _ => return None,
        })
    }

    fn of_matrices(&self, name: &str, arguments: &[Val], columns: u8, rows: u8) -> Option<Val> {
        let entries = |matrix: &Val| Vec::from_iter(matrix.lanes.iter().map(|&lane| self.float(lane)));
        let (ty, matrix, side) = (arguments[0].ty, entries(&arguments[0]), usize::from(columns));
        let each = |ty: Ty, entry: &dyn Fn(usize) -> Float<'b>| {
            Val::new(ty, (0..matrix.len()).map(|lane| entry(lane).value()))
        };
        Some(match (name, &arguments[1..]) {
            ("matrixCompMult", [other]) if other.ty == ty => {
                each(ty, &|lane| matrix[lane] * self.float(other.lanes[lane]))
            }
            ("transpose", []) => {
                each(Ty::Matrix(rows, columns), &|lane| matrix[lane % side * usize::from(rows) + lane / side])
            }
            ("determinant", []) if columns == rows => Val::floats([determinant(&matrix, side)]),
            ("inverse", []) if columns == rows => {
                let scale = math::reciprocal(determinant(&matrix, side));
                each(ty, &|lane| cofactor(&matrix, side, lane % side, lane / side) * scale)
            }
            _ => return None,
        })
    }
}
