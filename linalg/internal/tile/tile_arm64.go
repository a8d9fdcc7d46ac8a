package tile

// Every arm64 processor that Go runs on has NEON.
const hasAssembly = true

//go:noescape
func productAssembly(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
