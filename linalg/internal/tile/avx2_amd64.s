#include "textflag.h"

// Y0 to Y11 hold the tile, two registers to a row.

#define CLEAR(left, right) \
	VXORPD left, left, left; \
	VXORPD right, right, right

// Adds a[row] times b, which is in Y12 and Y13, to one row.
#define ACCUMULATE(row, factor, left, right) \
	VBROADCASTSD (8*row)(SI), factor; \
	VFMADD231PD  Y12, factor, left; \
	VFMADD231PD  Y13, factor, right

// Stores one row as x − p·round(x/p). The fused operation is exact.
#define STORE(row, left, right) \
	VBROADCASTSD (16*row)(BX), Y12; \
	VBROADCASTSD (16*row+8)(BX), Y13; \
	VMULPD       left, Y13, Y14; \
	VMULPD       right, Y13, Y15; \
	VROUNDPD     $8, Y14, Y14; \
	VROUNDPD     $8, Y15, Y15; \
	VFNMADD231PD Y14, Y12, left; \
	VFNMADD231PD Y15, Y12, right; \
	VMOVUPD      left, (DX); \
	VMOVUPD      right, 32(DX); \
	LEAQ         (DX)(R8*8), DX

// func productAVX2(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
TEXT ·productAVX2(SB), NOSPLIT, $0-56
	MOVQ terms+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), DX
	MOVQ stride+32(FP), R8
	MOVQ moduli+40(FP), BX
	MOVQ ahead+48(FP), R9
	CLEAR(Y0, Y1)
	CLEAR(Y2, Y3)
	CLEAR(Y4, Y5)
	CLEAR(Y6, Y7)
	CLEAR(Y8, Y9)
	CLEAR(Y10, Y11)
	PCALIGN $32

term:
	PREFETCHT1 (R9)
	VMOVUPD (DI), Y12
	VMOVUPD 32(DI), Y13
	ACCUMULATE(0, Y14, Y0, Y1)
	ACCUMULATE(1, Y15, Y2, Y3)
	ACCUMULATE(2, Y14, Y4, Y5)
	ACCUMULATE(3, Y15, Y6, Y7)
	ACCUMULATE(4, Y14, Y8, Y9)
	ACCUMULATE(5, Y15, Y10, Y11)
	ADDQ    $16, R9
	ADDQ    $48, SI
	ADDQ    $64, DI
	DECQ    CX
	JNZ     term

	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	VZEROUPPER
	RET
