package tile

// Every arm64 processor that Go runs on has NEON.
func assemblyKernels() []Kernel { return []Kernel{{Name: "NEON", assembly: productNEON}} }

//go:noescape
func productNEON(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
