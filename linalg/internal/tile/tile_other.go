//go:build !amd64 && !arm64

package tile

const hasAssembly = false

func productAssembly(int, *float64, *float64, *float64, int, *Moduli, *float64) {
	panic("tile: no assembly kernel on this architecture")
}
