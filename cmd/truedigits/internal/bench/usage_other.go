//go:build !unix

package main

import (
	"os"
	"time"
)

// Zero stands for "not measured".

func peakBytes(*os.ProcessState) float64 { return 0 }
func ownCPU() time.Duration              { return 0 }
