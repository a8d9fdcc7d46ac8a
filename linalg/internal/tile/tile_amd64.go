package tile

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx2=off turns the assembly off.
var hasAssembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func productAssembly(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
