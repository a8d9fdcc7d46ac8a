#include "textflag.h"

// Both kernels keep a row of the tile in two registers, and fetch the tile of c
// into the cache while they sum.

#define FETCH(last) \
	PREFETCHT0 (BX); \
	PREFETCHT0 last(BX); \
	ADDQ       R8, BX

#define START2(left, right) \
	VXORPD left, left, left; \
	VXORPD right, right, right; \
	FETCH(56)

#define START512(left, right) \
	VPXORQ     left, left, left; \
	VPXORQ     right, right, right; \
	PREFETCHT0 64(BX); \
	FETCH(120)

// Adds the entry of a at the offset, times the row of b in b0 and b1, to one row.
#define ACCUMULATE(offset, factor, b0, b1, left, right) \
	VBROADCASTSD (offset)(SI), factor; \
	VFMADD231PD  b0, factor, left; \
	VFMADD231PD  b1, factor, right

// Adds one row, whose registers are width bytes wide, to c.
#define STORE(width, left, right) \
	VADDPD  (DX), left, left; \
	VADDPD  width(DX), right, right; \
	VMOVUPD left, (DX); \
	VMOVUPD right, width(DX); \
	ADDQ    R8, DX

// Adds the term that lies k ahead.
#define TERM2(k) \
	PREFETCHT0 (64*k+512)(DI); \
	VMOVUPD    (64*k)(DI), Y12; \
	VMOVUPD    (64*k+32)(DI), Y13; \
	ACCUMULATE(48*k, Y14, Y12, Y13, Y0, Y1); \
	ACCUMULATE(48*k+8, Y15, Y12, Y13, Y2, Y3); \
	ACCUMULATE(48*k+16, Y14, Y12, Y13, Y4, Y5); \
	ACCUMULATE(48*k+24, Y15, Y12, Y13, Y6, Y7); \
	ACCUMULATE(48*k+32, Y14, Y12, Y13, Y8, Y9); \
	ACCUMULATE(48*k+40, Y15, Y12, Y13, Y10, Y11)

// func addAVX2(terms int, a, b, c *float64, stride int)
TEXT ·addAVX2(SB), NOSPLIT, $0-40
	MOVQ terms+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), DX
	MOVQ stride+32(FP), R8
	SHLQ $3, R8
	MOVQ DX, BX
	START2(Y0, Y1)
	START2(Y2, Y3)
	START2(Y4, Y5)
	START2(Y6, Y7)
	START2(Y8, Y9)
	START2(Y10, Y11)
	SUBQ $4, CX
	JLT  rest
	PCALIGN $32

four:
	TERM2(0)
	TERM2(1)
	TERM2(2)
	TERM2(3)
	ADDQ $192, SI
	ADDQ $256, DI
	SUBQ $4, CX
	JGE  four

rest:
	ADDQ $4, CX
	JZ   done

one:
	TERM2(0)
	ADDQ $48, SI
	ADDQ $64, DI
	DECQ CX
	JNZ  one

done:
	STORE(32, Y0, Y1)
	STORE(32, Y2, Y3)
	STORE(32, Y4, Y5)
	STORE(32, Y6, Y7)
	STORE(32, Y8, Y9)
	STORE(32, Y10, Y11)
	VZEROUPPER
	RET

// func addAVX512(terms int, a, b, c *float64, stride int)
TEXT ·addAVX512(SB), NOSPLIT, $0-40
	MOVQ terms+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), DX
	MOVQ stride+32(FP), R8
	SHLQ $3, R8
	MOVQ DX, BX
	START512(Z0, Z1)
	START512(Z2, Z3)
	START512(Z4, Z5)
	START512(Z6, Z7)
	START512(Z8, Z9)
	START512(Z10, Z11)
	START512(Z12, Z13)
	START512(Z14, Z15)
	START512(Z16, Z17)
	START512(Z18, Z19)
	START512(Z20, Z21)
	START512(Z22, Z23)
	PCALIGN $32

term:
	PREFETCHT0 1024(DI)
	PREFETCHT0 1088(DI)
	PREFETCHT0 1536(SI)
	VMOVUPD    (DI), Z24
	VMOVUPD    64(DI), Z25
	ACCUMULATE(0, Z26, Z24, Z25, Z0, Z1)
	ACCUMULATE(8, Z27, Z24, Z25, Z2, Z3)
	ACCUMULATE(16, Z28, Z24, Z25, Z4, Z5)
	ACCUMULATE(24, Z29, Z24, Z25, Z6, Z7)
	ACCUMULATE(32, Z26, Z24, Z25, Z8, Z9)
	ACCUMULATE(40, Z27, Z24, Z25, Z10, Z11)
	ACCUMULATE(48, Z28, Z24, Z25, Z12, Z13)
	ACCUMULATE(56, Z29, Z24, Z25, Z14, Z15)
	ACCUMULATE(64, Z26, Z24, Z25, Z16, Z17)
	ACCUMULATE(72, Z27, Z24, Z25, Z18, Z19)
	ACCUMULATE(80, Z28, Z24, Z25, Z20, Z21)
	ACCUMULATE(88, Z29, Z24, Z25, Z22, Z23)
	ADDQ       $96, SI
	ADDQ       $128, DI
	DECQ       CX
	JNZ        term

	STORE(64, Z0, Z1)
	STORE(64, Z2, Z3)
	STORE(64, Z4, Z5)
	STORE(64, Z6, Z7)
	STORE(64, Z8, Z9)
	STORE(64, Z10, Z11)
	STORE(64, Z12, Z13)
	STORE(64, Z14, Z15)
	STORE(64, Z16, Z17)
	STORE(64, Z18, Z19)
	STORE(64, Z20, Z21)
	STORE(64, Z22, Z23)
	VZEROUPPER
	RET

// func spreadSSE2(to, from *float64, pieces, width, step, ahead int)
TEXT ·spreadSSE2(SB), NOSPLIT, $0-48
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ pieces+16(FP), CX
	MOVQ width+24(FP), DX
	MOVQ step+32(FP), R8
	MOVQ ahead+40(FP), R9

piece:
	PREFETCHT0 (SI)(R9*8)
	PREFETCHT0 64(SI)(R9*8)
	XORQ       AX, AX

pair:
	MOVUPD (SI)(AX*8), X0
	MOVUPD X0, (DI)(AX*8)
	ADDQ   $2, AX
	CMPQ   AX, DX
	JLT    pair

	LEAQ (SI)(DX*8), SI
	LEAQ (DI)(R8*8), DI
	DECQ CX
	JNZ  piece
	RET
