#include "textflag.h"

// A row of the tile is one register. Z0 to Z5 sum the even terms and Z6 to Z11
// the odd ones, so that twelve multiply-adds are under way at a time.

#define CLEAR(even, odd) \
	VPXORQ even, even, even; \
	VPXORQ odd, odd, odd

// Adds the term that lies k ahead to the six rows.
#define ACCUMULATE(k, b, r0, r1, r2, r3, r4, r5) \
	VMOVUPD          (64*k)(DI), b; \
	VFMADD231PD.BCST (48*k)(SI), b, r0; \
	VFMADD231PD.BCST (48*k+8)(SI), b, r1; \
	VFMADD231PD.BCST (48*k+16)(SI), b, r2; \
	VFMADD231PD.BCST (48*k+24)(SI), b, r3; \
	VFMADD231PD.BCST (48*k+32)(SI), b, r4; \
	VFMADD231PD.BCST (48*k+40)(SI), b, r5

// Stores one row as x − p·round(x/p). The sum and the fused operation are exact.
#define STORE(row, even, odd) \
	VADDPD            odd, even, even; \
	VMULPD.BCST       (16*row+8)(BX), even, odd; \
	VRNDSCALEPD       $8, odd, odd; \
	VFNMADD231PD.BCST (16*row)(BX), odd, even; \
	VMOVUPD           even, (DX); \
	LEAQ              (DX)(R8*8), DX

// func productAVX512(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
TEXT ·productAVX512(SB), NOSPLIT, $0-56
	MOVQ terms+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), DX
	MOVQ stride+32(FP), R8
	MOVQ moduli+40(FP), BX
	MOVQ ahead+48(FP), R9
	CLEAR(Z0, Z6)
	CLEAR(Z1, Z7)
	CLEAR(Z2, Z8)
	CLEAR(Z3, Z9)
	CLEAR(Z4, Z10)
	CLEAR(Z5, Z11)
	SUBQ $2, CX
	JLT  last
	PCALIGN $32

pair:
	PREFETCHT1 (R9)
	ACCUMULATE(0, Z12, Z0, Z1, Z2, Z3, Z4, Z5)
	ACCUMULATE(1, Z13, Z6, Z7, Z8, Z9, Z10, Z11)
	ADDQ $32, R9
	ADDQ $96, SI
	ADDQ $128, DI
	SUBQ $2, CX
	JGE  pair

last:
	TESTQ $1, CX
	JZ    done
	ACCUMULATE(0, Z12, Z0, Z1, Z2, Z3, Z4, Z5)

done:
	STORE(0, Z0, Z6)
	STORE(1, Z1, Z7)
	STORE(2, Z2, Z8)
	STORE(3, Z3, Z9)
	STORE(4, Z4, Z10)
	STORE(5, Z5, Z11)
	VZEROUPPER
	RET
