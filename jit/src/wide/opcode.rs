//! The vector instructions that the generator uses, and the shape of each.

use iced_x86::Code;

/// Operands are in Intel's order, after the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Opcode {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Sqrt,
    Floor,
    /// The first operand, with the lesser of the two magnitudes.
    LimitMagnitude,
    Less,
    Greater,
    AtMost,
    AtLeast,
    Equal,
    Unequal,
    IAdd,
    ISub,
    IMul,
    And,
    Or,
    Xor,
    ShiftLeft(u8),
    ShiftRight(u8),
    UMin,
    IEqual,
    SignedGreater,
    UnsignedLess,
    ToInt,
    FromInt,
    FromUnsigned,
    /// `(off, on)`. The mask is the predicate with AVX-512, and a third operand with AVX2.
    Blend,
    /// `(indices, table)`.
    Permute,
    /// `(first table, indices, second table)`.
    PermuteTwo,
    /// Interleaves the lower or upper halves of each four lanes, one lane at a time.
    Zip {
        upper: bool,
    },
    /// The same, two lanes at a time.
    ZipPairs {
        upper: bool,
    },
    MaskAnd,
    MaskOr,
    MaskNot,
    /// The sign bits, as a mask.
    MaskOfSigns,
}

/// `Code::INVALID` where one instruction set has no use for the instruction.
pub(super) struct Encodings {
    pub avx2: Code,
    pub avx512: Code,
    pub immediate: Option<u8>,
}

impl Opcode {
    /// The operand that may be in memory.
    pub fn memory_operand(self) -> Option<usize> {
        use Opcode::*;
        match self {
            ShiftLeft(_) | ShiftRight(_) | MaskNot | MaskOfSigns => None,
            Sqrt | Floor | ToInt | FromInt | FromUnsigned => Some(0),
            PermuteTwo => Some(2),
            _ => Some(1),
        }
    }

    /// Whether the destination is also the first operand.
    pub fn overwrites(self) -> bool {
        self == Self::PermuteTwo
    }

    /// What gives the same value with the two operands exchanged. The domain has one zero and no NaN.
    pub fn mirrored(self) -> Option<Self> {
        use Opcode::*;
        match self {
            Add | Mul | Min | Max | Equal | Unequal | IAdd | IMul | And | Or | Xor | UMin | IEqual => Some(self),
            MaskAnd | MaskOr => Some(self),
            Less => Some(Greater),
            Greater => Some(Less),
            AtMost => Some(AtLeast),
            AtLeast => Some(AtMost),
            _ => None,
        }
    }

    pub fn gives_mask(self) -> bool {
        use Opcode::*;
        let compares_floats = matches!(self, Less | Greater | AtMost | AtLeast | Equal | Unequal);
        compares_floats
            || matches!(self, IEqual | SignedGreater | UnsignedLess | MaskAnd | MaskOr | MaskNot | MaskOfSigns)
    }

    #[rustfmt::skip]
    pub fn encodings(self) -> Encodings {
        use Code::*;
        let compare = |predicate| (VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, Some(predicate));
        let (avx2, avx512, immediate) = match self {
            Self::Add => (VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er, None),
            Self::Sub => (VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er, None),
            Self::Mul => (VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er, None),
            Self::Div => (VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er, None),
            Self::Min => (VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae, None),
            Self::Max => (VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae, None),
            Self::Sqrt => (VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er, None),
            // Round down, and raise no exception.
            Self::Floor => (VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae, Some(0b1001)),
            Self::LimitMagnitude => (INVALID, EVEX_Vrangeps_zmm_k1z_zmm_zmmm512b32_imm8_sae, Some(0b0010)),
            Self::Less => compare(1),
            Self::Greater => compare(14),
            Self::AtMost => compare(2),
            Self::AtLeast => compare(13),
            Self::Equal => compare(0),
            Self::Unequal => compare(4),
            Self::IAdd => (VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32, None),
            Self::ISub => (VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32, None),
            Self::IMul => (VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32, None),
            Self::And => (VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32, None),
            Self::Or => (VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32, None),
            Self::Xor => (VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32, None),
            Self::ShiftLeft(by) => (VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8, Some(by)),
            Self::ShiftRight(by) => (VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8, Some(by)),
            Self::UMin => (VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32, None),
            Self::IEqual => (VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32, None),
            Self::SignedGreater => (VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32, None),
            Self::UnsignedLess => (INVALID, EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8, Some(1)),
            Self::ToInt => (VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae, None),
            Self::FromInt => (VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er, None),
            Self::FromUnsigned => (INVALID, EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er, None),
            Self::Blend => (VEX_Vblendvps_ymm_ymm_ymmm256_ymm, EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32, None),
            Self::Permute => (VEX_Vpermps_ymm_ymm_ymmm256, EVEX_Vpermps_zmm_k1z_zmm_zmmm512b32, None),
            Self::PermuteTwo => (INVALID, EVEX_Vpermt2ps_zmm_k1z_zmm_zmmm512b32, None),
            Self::Zip { upper: false } => (VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32, None),
            Self::Zip { upper: true } => (VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32, None),
            Self::ZipPairs { upper: false } => (VEX_Vpunpcklqdq_ymm_ymm_ymmm256, EVEX_Vpunpcklqdq_zmm_k1z_zmm_zmmm512b64, None),
            Self::ZipPairs { upper: true } => (VEX_Vpunpckhqdq_ymm_ymm_ymmm256, EVEX_Vpunpckhqdq_zmm_k1z_zmm_zmmm512b64, None),
            Self::MaskAnd => (VEX_Vpand_ymm_ymm_ymmm256, VEX_Kandw_kr_kr_kr, None),
            Self::MaskOr => (VEX_Vpor_ymm_ymm_ymmm256, VEX_Korw_kr_kr_kr, None),
            Self::MaskNot => (INVALID, VEX_Knotw_kr_kr, None),
            Self::MaskOfSigns => (INVALID, EVEX_Vpmovd2m_kr_zmm, None),
        };
        Encodings { avx2, avx512, immediate }
    }
}
