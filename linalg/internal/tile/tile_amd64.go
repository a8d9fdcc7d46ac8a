package tile

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx512f=off turns off the wider kernel, and cpu.avx2=off both.
func assemblyKernels() (list []Kernel) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		rows := &rowKernels{dotAVX2, addScaledAVX2, cutAVX2, addMultipleAVX2, transposeAVX2}
		if cpu.X86.HasAVX512F {
			list = append(list, Kernel{"AVX-512", productAVX512, adder{12, 16, addAVX512, spreadSSE2}, rows})
		}
		list = append(list, Kernel{"AVX2", productAVX2, adder{Rows, Cols, addAVX2, spreadSSE2}, rows})
	}
	return list
}

//go:noescape
func productAVX512(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)

//go:noescape
func productAVX2(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)

//go:noescape
func addAVX512(terms int, a, b, c *float64, stride int)

//go:noescape
func addAVX2(terms int, a, b, c *float64, stride int)

//go:noescape
func spreadSSE2(to, from *float64, pieces, width, step, ahead int)

//go:noescape
func dotAVX2(n int, x, y *float64) float64

//go:noescape
func addScaledAVX2(n int, z, x *float64, a float64)

//go:noescape
func cutAVX2(n int, slice, rest, x *float64, rounder float64)

//go:noescape
func addMultipleAVX2(n int, high, low, xHigh, xLow *float64, a float64)

//go:noescape
func transposeAVX2(rows, cols int, to, from *float64, toStride, fromStride int)
