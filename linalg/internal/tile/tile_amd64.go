package tile

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx512f=off turns off the wider kernel, and cpu.avx2=off both.
func assemblyKernels() (list []Kernel) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F {
			list = append(list, Kernel{"AVX-512", productAVX512, adder{12, 16, addAVX512, spreadSSE2}})
		}
		list = append(list, Kernel{"AVX2", productAVX2, adder{Rows, Cols, addAVX2, spreadSSE2}})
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
