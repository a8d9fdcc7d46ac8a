//go:build !amd64 && !arm64

package tile

func assemblyKernels() []Kernel { return nil }
