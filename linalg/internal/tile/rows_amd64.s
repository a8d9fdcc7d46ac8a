#include "textflag.h"

// In each loop AX counts the entries that are done, of CX.

#define NEXT(label) \
	ADDQ $4, AX; \
	CMPQ AX, CX; \
	JLT  label

#define DOT(offset, sum) \
	VMOVUPD     offset(SI)(AX*8), Y4; \
	VFMADD231PD offset(DI)(AX*8), Y4, sum

// func dotAVX2(n int, x, y *float64) float64
TEXT ·dotAVX2(SB), NOSPLIT, $0-32
	MOVQ   n+0(FP), CX
	MOVQ   x+8(FP), SI
	MOVQ   y+16(FP), DI
	XORQ   AX, AX
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	MOVQ   CX, BX
	ANDQ   $-16, BX
	JZ     four

sixteen:
	DOT(0, Y0)
	DOT(32, Y1)
	DOT(64, Y2)
	DOT(96, Y3)
	ADDQ $16, AX
	CMPQ AX, BX
	JLT  sixteen
	CMPQ AX, CX
	JEQ  done

four:
	DOT(0, Y0)
	NEXT(four)

done:
	VADDPD       Y1, Y0, Y0
	VADDPD       Y3, Y2, Y2
	VADDPD       Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VHADDPD      X0, X0, X0
	VZEROUPPER
	MOVSD        X0, ret+24(FP)
	RET

// func addScaledAVX2(n int, z, x *float64, a float64)
TEXT ·addScaledAVX2(SB), NOSPLIT, $0-32
	MOVQ         n+0(FP), CX
	MOVQ         z+8(FP), DI
	MOVQ         x+16(FP), SI
	VBROADCASTSD a+24(FP), Y1
	XORQ         AX, AX
	PCALIGN      $32

four:
	VMOVUPD     (DI)(AX*8), Y0
	VFMADD231PD (SI)(AX*8), Y1, Y0
	VMOVUPD     Y0, (DI)(AX*8)
	NEXT(four)
	VZEROUPPER
	RET

// func cutAVX2(n int, slice, rest, x *float64, rounder float64)
TEXT ·cutAVX2(SB), NOSPLIT, $0-40
	MOVQ         n+0(FP), CX
	MOVQ         slice+8(FP), DI
	MOVQ         rest+16(FP), DX
	MOVQ         x+24(FP), SI
	VBROADCASTSD rounder+32(FP), Y2
	XORQ         AX, AX

four:
	VMOVUPD (SI)(AX*8), Y0
	VADDPD  Y2, Y0, Y1
	VSUBPD  Y2, Y1, Y1
	VSUBPD  Y1, Y0, Y0
	VMOVUPD Y1, (DI)(AX*8)
	VMOVUPD Y0, (DX)(AX*8)
	NEXT(four)
	VZEROUPPER
	RET

// Sets sum to a + b, rounded, and b to what that lost. It spoils a, Y6 and Y7.
#define TWOSUM(a, b, sum) \
	VADDPD b, a, sum; \
	VSUBPD a, sum, Y6; \
	VSUBPD Y6, sum, Y7; \
	VSUBPD Y7, a, a; \
	VSUBPD Y6, b, b; \
	VADDPD b, a, b

// func addMultipleAVX2(n int, high, low, xHigh, xLow *float64, a float64)
TEXT ·addMultipleAVX2(SB), NOSPLIT, $0-48
	MOVQ         n+0(FP), CX
	MOVQ         high+8(FP), DI
	MOVQ         low+16(FP), DX
	MOVQ         xHigh+24(FP), SI
	MOVQ         xLow+32(FP), BX
	VBROADCASTSD a+40(FP), Y8
	XORQ         AX, AX

four:
	VMOVUPD     (SI)(AX*8), Y1
	VMULPD      Y8, Y1, Y0         // the product
	VFMSUB213PD Y0, Y8, Y1         // the rest
	TESTQ       BX, BX
	JZ          sum
	VMULPD      (BX)(AX*8), Y8, Y2
	VADDPD      Y2, Y1, Y1

sum:
	VMOVUPD (DI)(AX*8), Y2
	TWOSUM(Y2, Y0, Y3)
	VADDPD  Y1, Y0, Y0
	VADDPD  (DX)(AX*8), Y0, Y0
	TWOSUM(Y3, Y0, Y2)
	VMOVUPD Y2, (DI)(AX*8)
	VMOVUPD Y0, (DX)(AX*8)
	NEXT(four)
	VZEROUPPER
	RET

// func transposeAVX2(rows, cols int, to, from *float64, toStride, fromStride int)
// It goes down four columns at a time, two rows at a time.
TEXT ·transposeAVX2(SB), NOSPLIT, $0-48
	MOVQ  rows+0(FP), R10
	MOVQ  cols+8(FP), CX
	MOVQ  to+16(FP), DI
	MOVQ  from+24(FP), SI
	MOVQ  toStride+32(FP), R8
	MOVQ  fromStride+40(FP), R9
	SHLQ  $3, R8
	SHLQ  $3, R9
	LEAQ  (R8)(R8*2), R11
	MOVQ  R9, R13
	IMULQ R10, R13 // the distance to the next rows
	XORQ  AX, AX

four:
	LEAQ (SI)(AX*8), BX
	MOVQ DI, DX
	MOVQ R10, R12

pair:
	PREFETCHT1   (BX)(R13*1)
	VMOVUPD      (BX), Y0
	ADDQ         R9, BX
	PREFETCHT1   (BX)(R13*1)
	VMOVUPD      (BX), Y1
	ADDQ         R9, BX
	VUNPCKLPD    Y1, Y0, Y2
	VUNPCKHPD    Y1, Y0, Y3
	VMOVUPD      X2, (DX)
	VMOVUPD      X3, (DX)(R8*1)
	VEXTRACTF128 $1, Y2, (DX)(R8*2)
	VEXTRACTF128 $1, Y3, (DX)(R11*1)
	ADDQ         $16, DX
	SUBQ         $2, R12
	JNZ          pair

	LEAQ (DI)(R8*4), DI
	NEXT(four)
	VZEROUPPER
	RET
